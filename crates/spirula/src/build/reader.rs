//! Values of the right type from `spirula.toml`, or else a message that points at them.

use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::source::{Source, Span};
use crate::cli::failure::Failure;

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

pub(super) struct Reader<'a> {
    pub(super) source: &'a Source,
    /// The file's folder, from which its paths start.
    pub(super) folder: &'a Path,
    /// The flags of `convert`.
    pub(super) flags: clap::Command,
}

pub(super) struct Entry<'a> {
    pub(super) key: &'a str,
    pub(super) span: Span,
    pub(super) value: &'a Value<'a>,
}

/// In the file's order.
pub(super) fn entries<'a>(table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
    let mut entries: Vec<_> =
        table.iter().map(|(key, value)| Entry { key: key.get_ref(), span: key.span(), value }).collect();
    entries.sort_by_key(|entry| entry.span.start);
    entries
}

/// The items of a list, or else the value alone.
pub(super) fn items<'a>(value: &'a Value<'a>) -> &'a [Value<'a>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
}

impl Reader<'_> {
    pub(super) fn expected(&self, value: &Value<'_>, wanted: &str) -> Failure {
        self.source.mistake(&value.span(), format_args!("this must be {wanted}"))
    }

    pub(super) fn table<'v>(&self, value: &'v Value<'v>) -> Result<Vec<Entry<'v>>, Failure> {
        value.get_ref().as_table().map(entries).ok_or_else(|| self.expected(value, "a table"))
    }

    pub(super) fn text<'v>(&self, value: &'v Value<'_>) -> Result<&'v str, Failure> {
        value.get_ref().as_str().ok_or_else(|| self.expected(value, "a string, in quotes"))
    }

    pub(super) fn boolean(&self, value: &Value<'_>) -> Result<bool, Failure> {
        value.get_ref().as_bool().ok_or_else(|| self.expected(value, "`true` or `false`, without quotes"))
    }

    /// As it would be typed on a command line.
    pub(super) fn scalar(&self, value: &Value<'_>) -> Result<String, Failure> {
        match value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Boolean(truth) => Ok(truth.to_string()),
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map(|number| number.to_string())
                .map_err(|_| self.expected(value, "a smaller number")),
            _ => Err(self.expected(value, "one string, number or Boolean")),
        }
    }

    /// For a constant, hexadecimal gives the bits, whatever its type.
    pub(super) fn constant_value(&self, value: &Value<'_>) -> Result<String, Failure> {
        match value.get_ref() {
            DeValue::Integer(number) if number.radix() == 16 => Ok(number.to_string()),
            _ => self.scalar(value),
        }
    }

    pub(super) fn path_text<'v>(&self, value: &'v Value<'_>) -> Result<&'v str, Failure> {
        let failure = |message| self.source.mistake(&value.span(), message);
        match self.text(value)? {
            "" => Err(failure("this path is empty").with_help(r#"write "." for the folder itself"#)),
            // As in "shaders\new".
            text if text.contains(char::is_control) => {
                Err(failure("this path holds a control character").with_help("write `/` between its names"))
            }
            text if text != text.trim() => Err(failure("this path starts or ends with a space").with_help("remove it")),
            text if text == "~" || text.starts_with("~/") || text.starts_with('$') => {
                Err(failure("`~` and variables are not expanded").with_help("write the path from this file's folder"))
            }
            text => Ok(text),
        }
    }

    /// A file that was written on Windows means the same elsewhere.
    pub(super) fn path(&self, value: &Value<'_>) -> Result<PathBuf, Failure> {
        Ok(self.folder.join(self.path_text(value)?.replace('\\', "/")))
    }
}
