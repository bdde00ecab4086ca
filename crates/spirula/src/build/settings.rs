//! The keys that may stand in any table, and what they add up to for one target.
//!
//! Most are flags of `convert`. Those go through its own parser, so that the two cannot differ.

use std::collections::BTreeMap;
use std::error::Error as _;

use clap::{ArgAction, FromArgMatches};
use toml::de::DeValue;

use spirula_grammar::limits::cli::MAX_VARIANTS;

use super::project::{Project, Scope};
use super::reader::{Entry, Reader, Value, items};
use super::slots::Slots;
use super::source::{Span, suggest};
use crate::cli::failure::Failure;
use crate::cli::flags::{Flags, parse_specialization};
use crate::convert::check_target_options;
use crate::{Options, Target, validate};

/// The settings that are not flags.
const OWN: [&str; 4] = ["permutations", "refused", "map", "bindings"];

/// `None` leaves a choice to the tables before.
#[derive(Default)]
pub(super) struct Settings {
    refused: Option<Refused>,
    map: Option<bool>,
    pub(super) bindings: Option<Option<(Slots, Span)>>,
    /// Apart from the other flags, since a shader gets only the constants that it has.
    pub(super) spec: Option<Vec<Constant>>,
    pub(super) permutations: Option<Vec<Constant>>,
    flags: BTreeMap<String, Flag>,
}

/// What a build does about a shader that its target cannot express.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Refused {
    #[default]
    Fail,
    Warn,
    Skip,
}

/// A specialization constant, with the values to give it.
pub(super) struct Constant {
    pub(super) key: String,
    pub(super) span: Span,
    pub(super) values: Vec<String>,
}

struct Flag {
    span: Span,
    /// As on a command line. There are none for `false`.
    arguments: Vec<String>,
}

impl Reader<'_> {
    pub(super) fn setting(&self, settings: &mut Settings, entry: &Entry<'_>) -> Result<(), Failure> {
        let value = entry.value;
        let is_off = value.get_ref().as_bool() == Some(false);
        match entry.key {
            "refused" => settings.refused = Some(self.refused(value)?),
            "map" => {
                let help = "`map = true` writes a map beside each output, and `bindings` reads one";
                settings.map = Some(self.boolean(value).map_err(|failure| failure.with_help(help))?);
            }
            "bindings" if is_off => settings.bindings = Some(None),
            "bindings" => {
                let path = self.path(value)?;
                if !path.is_file() {
                    return Err(self
                        .source
                        .mistake(&value.span(), format_args!("there is no file {}", path.display())));
                }
                settings.bindings = Some(Some((Slots::read(path)?, entry.span.clone())));
            }
            "permutations" => settings.permutations = Some(if is_off { Vec::new() } else { self.permutations(value)? }),
            "spec" => settings.spec = Some(if is_off { Vec::new() } else { self.spec(value)? }),
            key => {
                let flag = self.flags.get_arguments().find(|flag| flag.get_long() == Some(key));
                let flag = flag.ok_or_else(|| self.unknown(entry, &OWN))?;
                let arguments = if is_off { Vec::new() } else { self.arguments(flag, entry)? };
                settings.flags.insert(key.to_owned(), Flag { span: entry.span.clone(), arguments });
            }
        }
        Ok(())
    }

    fn refused(&self, value: &Value<'_>) -> Result<Refused, Failure> {
        match self.scalar(value)?.as_str() {
            "fail" => Ok(Refused::Fail),
            "warn" => Ok(Refused::Warn),
            "skip" => Ok(Refused::Skip),
            _ => Err(self.expected(value, r#""fail", "warn" or "skip""#)),
        }
    }

    fn permutations(&self, value: &Value<'_>) -> Result<Vec<Constant>, Failure> {
        let (mut constants, mut count) = (Vec::new(), 1_usize);
        for entry in self.table(value)? {
            let mut values: Vec<String> = Vec::new();
            count = count.saturating_mul(items(entry.value).len());
            match count {
                0 => return Err(self.expected(entry.value, "one value or more")),
                1..=MAX_VARIANTS => {}
                _ => {
                    let message = format!("this makes {count} permutations, and the limit is {MAX_VARIANTS}");
                    let help = "leave some constants to be set when the pipeline is made";
                    return Err(self.source.mistake(&entry.span, message).with_help(help));
                }
            }
            for item in items(entry.value) {
                let text = self.constant_value(item)?;
                if values.contains(&text) {
                    return Err(self.source.mistake(&item.span(), "this value is listed twice"));
                }
                values.push(text);
            }
            constants.push(Constant { key: entry.key.to_owned(), span: entry.span, values });
        }
        Ok(constants)
    }

    fn spec(&self, value: &Value<'_>) -> Result<Vec<Constant>, Failure> {
        let of_entry = |entry: Entry<'_>| {
            let help = "several values belong in `permutations`";
            let text = self.constant_value(entry.value).map_err(|failure| failure.with_help(help))?;
            Ok(Constant { key: entry.key.to_owned(), span: entry.span, values: vec![text] })
        };
        let of_text = |item: &Value<'_>| match parse_specialization(self.text(item)?) {
            Ok((key, text)) => Ok(Constant { key, span: item.span(), values: vec![text] }),
            Err(message) => Err(self.source.mistake(&item.span(), message)),
        };
        match value.get_ref() {
            DeValue::Table(_) => self.table(value)?.into_iter().map(of_entry).collect(),
            _ => items(value).iter().map(of_text).collect(),
        }
    }

    /// A list repeats a flag, and so does a table, with `KEY=VALUE`.
    fn arguments(&self, flag: &clap::Arg, entry: &Entry<'_>) -> Result<Vec<String>, Failure> {
        let (key, value) = (entry.key, entry.value);
        let counts = flag.get_num_args().unwrap_or_default();
        let repeats = matches!(flag.get_action(), ArgAction::Append);
        let texts = match value.get_ref() {
            DeValue::Boolean(_) if counts.min_values() == 0 => return Ok(vec![format!("--{key}")]),
            DeValue::Boolean(_) => return Err(self.expected(value, &format!("a value, as for `convert {flag}`"))),
            _ if !counts.takes_values() => return self.boolean(value).map(|_| Vec::new()),
            DeValue::Table(_) if repeats => {
                let pairs = self.table(value)?;
                let pairs = pairs.iter().flat_map(|pair| items(pair.value).iter().map(move |item| (pair, item)));
                let text = |(pair, item): (&Entry<'_>, &Value<'_>)| {
                    Ok((format!("{}={}", pair.key, self.scalar(item)?), pair.span.start..item.span().end))
                };
                pairs.map(text).collect::<Result<Vec<_>, Failure>>()?
            }
            DeValue::Array(list) if repeats => {
                list.iter().map(|item| Ok((self.scalar(item)?, item.span()))).collect::<Result<_, Failure>>()?
            }
            _ => vec![(self.scalar(value)?, value.span())],
        };
        let mut parser = self.flags.clone();
        let checked = |(text, span): (String, Span)| {
            let argument = format!("--{key}={text}");
            let Err(error) = parser.try_get_matches_from_mut([&argument]) else { return Ok(argument) };
            let choices = flag.get_possible_values();
            let help = match error.source() {
                _ if !choices.is_empty() => suggest(&text, choices.iter().map(|choice| choice.get_name())),
                Some(cause) => cause.to_string(),
                None => error.kind().to_string(),
            };
            Err(self.source.mistake(&span, format_args!("`{key}` does not take `{text}`")).with_help(help))
        };
        texts.into_iter().map(checked).collect()
    }
}

/// How some shaders are converted for one target.
pub(super) struct Recipe<'a> {
    /// The target's name in the file.
    pub(super) name: &'a str,
    pub(super) options: Options,
    pub(super) rules: Option<validate::Options>,
    /// What `options` and `rules` were made from.
    pub(super) arguments: Vec<String>,
    pub(super) spec: &'a [Constant],
    pub(super) permutations: &'a [Constant],
    pub(super) refused: Refused,
    pub(super) map: bool,
}

impl<'a> Recipe<'a> {
    /// For the shaders that are in just these scopes. Each key comes from the last table that has it.
    pub(super) fn new(
        project: &Project,
        scopes: &[&'a Scope],
        name: &'a str,
        parser: &mut clap::Command,
    ) -> Result<Self, Failure> {
        let tables = |scope: &&'a Scope| {
            let own = scope.by_target.iter().filter(|table| table.name == name).map(|table| &table.settings);
            [&scope.settings].into_iter().chain(own)
        };
        let layers: Vec<&Settings> = scopes.iter().flat_map(tables).collect();
        let latest = || layers.iter().rev();
        let flags: BTreeMap<_, _> =
            layers.iter().flat_map(|layer| &layer.flags).map(|(key, flag)| (key.as_str(), flag)).collect();
        let target = project.targets[name];
        let refusal = |key: &str, span: &Span, reason: &str| {
            let failure =
                project.source.mistake(span, format_args!("the target `{name}` does not take `{key}`: {reason}"));
            failure.with_help("put it under the [target.NAME] of each target that it is meant for")
        };

        // What `target-env` means depends on `validate`.
        let validate = flags.get("validate").map_or(&[][..], |flag| &flag.arguments);
        for (&key, flag) in flags.iter().filter(|(key, _)| **key != "validate") {
            let alone = [validate, &flag.arguments].concat();
            parse(parser, target, &alone).map_err(|reason| refusal(key, &flag.span, &reason))?;
        }
        let mut arguments: Vec<_> = flags.values().flat_map(|flag| flag.arguments.clone()).collect();
        if let Some((slots, span)) = latest().find_map(|layer| layer.bindings.as_ref()).and_then(Option::as_ref) {
            let chosen = slots.arguments(target, &arguments)?;
            parse(parser, target, &chosen).map_err(|reason| refusal("bindings", span, &reason))?;
            arguments.extend(chosen);
        }
        let (options, rules) = parse(parser, target, &arguments)
            .map_err(|reason| Failure::usage(format_args!("the options of the target `{name}` disagree: {reason}")))?;
        Ok(Self {
            name,
            options,
            rules,
            arguments,
            spec: latest().find_map(|layer| layer.spec.as_deref()).unwrap_or_default(),
            permutations: latest().find_map(|layer| layer.permutations.as_deref()).unwrap_or_default(),
            refused: latest().find_map(|layer| layer.refused).unwrap_or_default(),
            map: latest().find_map(|layer| layer.map).unwrap_or_default(),
        })
    }
}

fn parse(
    parser: &mut clap::Command,
    target: Target,
    arguments: &[String],
) -> Result<(Options, Option<validate::Options>), String> {
    let flags = parser.try_get_matches_from_mut(arguments).and_then(|matches| Flags::from_arg_matches(&matches));
    let (options, rules) = flags.map_err(|error| error.kind().to_string())?.options(target);
    check_target_options(&options).map_err(|error| error.message().to_owned())?;
    Ok((options, rules))
}
