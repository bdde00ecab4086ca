//! Reads `spirula.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::DeTable;

use super::pattern::Pattern;
use super::reader::{Entry, Reader, Value, entries, items};
use super::settings::Settings;
use super::source::{Source, Span, suggest};
use crate::Target;
use crate::cli::failure::Failure;
use crate::cli::flags::Flags;
use crate::grammar::nearest;

const VERSION: &str = "1";
const MOST_JOBS: usize = 1024;

/// The keys that stand only at the top of the file.
const TOP: [&str; 6] = ["version", "in-dir", "out-dir", "jobs", "rust", "shaders"];
/// The keys that stand there or in `[[shaders]]`.
const SCOPED: [&str; 5] = ["inputs", "exclude", "libraries", "targets", "target"];

pub(super) struct Project {
    pub(super) source: Source,
    pub(super) in_dir: PathBuf,
    /// Where the file sets that, if it does.
    pub(super) in_dir_span: Option<Span>,
    pub(super) out_dir: Option<PathBuf>,
    pub(super) jobs: Option<NonZeroUsize>,
    pub(super) rust: bool,
    /// What each name of a target stands for.
    pub(super) targets: BTreeMap<String, Target>,
    /// The top of the file, then each `[[shaders]]`.
    pub(super) scopes: Vec<Scope>,
    pub(super) warnings: Vec<String>,
}

/// What holds for some of the shaders. `None` leaves a choice to the scopes before.
#[derive(Default)]
pub(super) struct Scope {
    pub(super) inputs: Vec<Pattern>,
    pub(super) exclude: Vec<Pattern>,
    pub(super) libraries: Option<Vec<Pattern>>,
    pub(super) targets: Option<Vec<(String, Span)>>,
    pub(super) settings: Settings,
    pub(super) by_target: Vec<TargetTable>,
}

/// `[target.NAME]`
pub(super) struct TargetTable {
    pub(super) name: String,
    span: Span,
    to: Option<Target>,
    pub(super) settings: Settings,
}

impl Scope {
    pub(super) fn holds(&self, input: &str) -> bool {
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(input));
        any(&self.inputs) && !any(&self.exclude)
    }

    pub(super) fn all_settings(&self) -> impl Iterator<Item = &Settings> {
        [&self.settings].into_iter().chain(self.by_target.iter().map(|table| &table.settings))
    }
}

impl Project {
    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        let source = Source::read(path)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let table = DeTable::parse(&source.text).map_err(|error| syntax_error(&source, &error))?;
        let reader = Reader { source: &source, folder, flags: Flags::command() };
        let (top, scoped): (Vec<_>, Vec<_>) =
            entries(table.get_ref()).into_iter().partition(|it| TOP.contains(&it.key));
        let get = |key: &str| top.iter().find(|entry| entry.key == key).map(|entry| entry.value);

        // A later version is the cause of any key that is not known. Without one, a misplaced key says more.
        get("version").map(|value| reader.version(value)).transpose()?;
        let mut scopes = vec![reader.scope(scoped, true)?];
        for table in get("shaders").map_or(&[][..], items) {
            let scope = reader.scope(reader.table(table)?, false)?;
            if scope.inputs.is_empty() {
                let failure = source.mistake(&table.span(), "these settings are for no shader");
                return Err(failure.with_help(r#"say which with `inputs`, as in inputs = ["sky/*.spv"]"#));
            }
            scopes.push(scope);
        }
        if get("version").is_none() {
            let failure = source.mistake(&(0..0), "the file has no `version`");
            return Err(failure.with_help(format_args!("start it with the line `version = {VERSION}`")));
        }
        if scopes[0].inputs.is_empty() {
            scopes[0].inputs.extend(Pattern::new("**", get("in-dir").map_or(0..0, Spanned::span)));
        }
        let (targets, warnings) = name_targets(&source, &mut scopes)?;
        let in_dir = get("in-dir").map_or(Ok(folder.to_owned()), |value| reader.path(value))?;
        let in_dir_span = get("in-dir").map(Spanned::span);
        let out_dir = get("out-dir").map(|value| reader.path(value)).transpose()?;
        let jobs = get("jobs").map(|value| reader.jobs(value)).transpose()?;
        let rust = get("rust").map_or(Ok(false), |value| reader.boolean(value))?;
        Ok(Self { source, in_dir, in_dir_span, out_dir, jobs, rust, targets, scopes, warnings })
    }
}

fn syntax_error(source: &Source, error: &toml::de::Error) -> Failure {
    let span = error.span().unwrap_or(0..0);
    let line = source.text[..source.text.floor_char_boundary(span.start)].rsplit('\n').next().unwrap_or_default();
    let help = line.contains('\\').then_some("write `/` between the names of a path");
    source.syntax_error(&span, "TOML", error.message(), help)
}

/// Finds what each name stands for. Without `targets`, those that have a table are built.
fn name_targets(source: &Source, scopes: &mut [Scope]) -> Result<(BTreeMap<String, Target>, Vec<String>), Failure> {
    let tables: Vec<_> = scopes[0].by_target.iter().map(|table| (table.name.clone(), table.span.clone())).collect();
    scopes[0].targets.get_or_insert(tables);
    let own = scopes[0].by_target.iter().filter_map(|table| Some((table.name.as_str(), table.to?)));
    let known: BTreeMap<_, _> = Target::ALL.iter().map(|&target| (target.name(), target)).chain(own).collect();
    let find = |name: &str, span: &Span| {
        known.get(name).copied().ok_or_else(|| {
            source
                .mistake(span, format_args!("no target is called `{name}`"))
                .with_help(suggest(name, known.keys().copied()))
        })
    };
    let listed = scopes.iter().flat_map(|scope| scope.targets.iter().flatten());
    let targets: BTreeMap<_, _> =
        listed.map(|(name, span)| Ok((name.clone(), find(name, span)?))).collect::<Result<_, Failure>>()?;
    if targets.is_empty() {
        let failure = source.mistake(&(0..0), "the file names no target");
        return Err(failure.with_help(r#"add a line such as targets = ["spv", "hlsl"]"#));
    }
    let mut warnings = Vec::new();
    for table in scopes.iter().flat_map(|scope| &scope.by_target).filter(|table| !targets.contains_key(&table.name)) {
        find(&table.name, &table.span)?;
        warnings.push(format!(
            "{}: `{}` is not built, as it is not in `targets`",
            source.place(&table.span),
            table.name
        ));
    }
    Ok((targets, warnings))
}

impl Reader<'_> {
    fn scope(&self, entries: Vec<Entry<'_>>, is_top: bool) -> Result<Scope, Failure> {
        let mut scope = Scope::default();
        for entry in entries {
            let value = entry.value;
            match entry.key {
                "inputs" if items(value).is_empty() => return Err(self.expected(value, "a pattern, or several")),
                "inputs" => scope.inputs = self.patterns(value, false)?,
                "exclude" => scope.exclude = self.patterns(value, false)?,
                "libraries" => scope.libraries = Some(self.patterns(value, true)?),
                "targets" => scope.targets = Some(self.target_names(value)?),
                "target" if !value.get_ref().is_table() => {
                    let help = r#"list the targets as in targets = ["spv"], and give one options under [target.spv]"#;
                    return Err(self.expected(value, "a table for each target").with_help(help));
                }
                "target" => {
                    let tables = self.table(value)?.into_iter().map(|entry| self.target_table(entry, is_top));
                    scope.by_target = tables.collect::<Result<_, _>>()?;
                }
                _ => self.setting(&mut scope.settings, &entry)?,
            }
        }
        Ok(scope)
    }

    fn target_table(&self, entry: Entry<'_>, is_top: bool) -> Result<TargetTable, Failure> {
        let mut table =
            TargetTable { name: entry.key.to_owned(), span: entry.span, to: None, settings: Settings::default() };
        for entry in self.table(entry.value)? {
            if entry.key == "to" && is_top {
                let (name, names) = (self.text(entry.value)?, Target::ALL.iter().map(|target| target.name()));
                table.to = Some(Target::ALL.iter().copied().find(|target| target.name() == name).ok_or_else(|| {
                    let failure =
                        self.source.mistake(&entry.value.span(), format_args!("no target is called `{name}`"));
                    failure.with_help(suggest(name, names))
                })?);
            } else {
                self.setting(&mut table.settings, &entry)?;
            }
        }
        // It names a folder on any system, and an item in Rust.
        let is_plain = table.name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'));
        if table.to.is_some() && !(is_plain && (1..=64).contains(&table.name.len())) {
            let failure = self.source.mistake(&table.span, "this name cannot be that of a target's folder");
            return Err(failure.with_help("use up to 64 small letters, digits, `-` and `_`"));
        }
        Ok(table)
    }

    fn target_names(&self, value: &Value<'_>) -> Result<Vec<(String, Span)>, Failure> {
        let mut names = BTreeMap::new();
        for item in items(value) {
            names.entry(self.text(item)?.to_owned()).or_insert(item.span());
        }
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_by_key(|(_, span)| span.start);
        Ok(names)
    }

    fn patterns(&self, value: &Value<'_>, may_leave: bool) -> Result<Vec<Pattern>, Failure> {
        let pattern = |item: &Value<'_>| match Pattern::new(self.path_text(item)?, item.span()) {
            Ok(pattern) if may_leave || pattern.stays_below() => Ok(pattern),
            Ok(_) => Err(self
                .source
                .mistake(&item.span(), "this leaves the input folder, so its outputs would leave the output folder")
                .with_help("set `in-dir` to a folder that holds all the shaders, and write the pattern from there")),
            Err(message) => Err(self.source.mistake(&item.span(), message)),
        };
        items(value).iter().map(pattern).collect()
    }

    fn version(&self, value: &Value<'_>) -> Result<(), Failure> {
        match self.scalar(value)?.as_str() {
            VERSION => Ok(()),
            other => Err(self
                .source
                .mistake(
                    &value.span(),
                    format_args!("the file is of version {other}, and this Spirula reads {VERSION}"),
                )
                .with_help(format_args!("write `version = {VERSION}`, or use a later Spirula"))),
        }
    }

    fn jobs(&self, value: &Value<'_>) -> Result<NonZeroUsize, Failure> {
        let jobs = self.scalar(value)?.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MOST_JOBS);
        jobs.ok_or_else(|| self.expected(value, &format!("a number from 1 to {MOST_JOBS}")))
    }

    /// For a key that is not a setting.
    pub(super) fn unknown(&self, entry: &Entry<'_>, settings: &[&str]) -> Failure {
        let key = entry.key;
        let home = match key {
            "to" => "put it under [target.NAME]; to choose what is built, write `targets`",
            _ if TOP.contains(&key) => "move it to the top of the file, above the first [table]",
            _ if SCOPED.contains(&key) => "move it above the first [table], or just below a [[shaders]]",
            _ => "",
        };
        if !home.is_empty() {
            return self
                .source
                .mistake(&entry.span, format_args!("`{key}` cannot stand in this table"))
                .with_help(home);
        }
        let flags = self.flags.get_arguments().filter_map(clap::Arg::get_long);
        let help = match nearest(key, TOP.into_iter().chain(SCOPED).chain(settings.iter().copied()).chain(flags)) {
            _ if Target::ALL.iter().any(|target| target.name() == key) => format!("did you mean [target.{key}]?"),
            _ if matches!(key, "O" | "Os") => r#"write optimize = "speed" or "size""#.to_owned(),
            _ if key == "output" => "did you mean `out-dir`?".to_owned(),
            Some(name) => format!("did you mean `{name}`?"),
            None => format!(
                "the keys are the flags of `spirula convert`, and: {}",
                [&TOP[..], &SCOPED, settings].concat().join(", ")
            ),
        };
        self.source.mistake(&entry.span, format_args!("there is no key `{key}`")).with_help(help)
    }
}
