//! The table of `reflect --directx`.

use spirula::hlsl::Bound;

/// A row for each resource. Its name is an identifier, so it needs no escaping.
pub(super) fn table(resources: &[Bound]) -> String {
    let row = |Bound { descriptor, binding, .. }: &Bound| {
        let (resource, class) = (&binding.resource, binding.resource.handle.class());
        let [first, second] = resource.properties();
        [
            descriptor.map_or("-".to_owned(), |it| format!("{}:{}", it.set, it.binding)),
            binding.name.clone(),
            class.name().to_owned(),
            format!("{}{}", class.letter(), binding.register),
            binding.space.to_string(),
            binding.count.map_or("unbounded".to_owned(), |it| it.to_string()),
            resource.hlsl("..."),
            format!("{first:#x} {second:#x}"),
            resource.handle.to_string(),
        ]
    };
    let head = ["Binding", "Name", "Class", "Register", "Space", "Count", "HLSL", "Properties", "Handle type"]
        .map(str::to_owned);
    let rows: Vec<_> = [head].into_iter().chain(resources.iter().map(row)).collect();
    let widths: [usize; 9] = std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |row: &[String; 9]| {
        row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect::<String>().trim_end().to_owned()
            + "\n"
    };
    rows.iter().map(line).collect()
}
