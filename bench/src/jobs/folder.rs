//! What a second core gains when the program converts a folder, files and all.

use std::fs;
use std::process::Command;

use anyhow::ensure;
use walkdir::WalkDir;

use crate::measure::Bench;
use crate::program::{self, Times};

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let (spirula, scratch) = (program::spirula(bench)?, tempfile::tempdir()?);
    println!("\nA folder to GLSL in new files below {}, in milliseconds.", std::env::temp_dir().display());
    print_row(["corpus", "files", "-j 1", "-j 2", "ratio", "CPU, -j 1", "CPU, -j 2"].map(str::to_owned));
    for corpus in &bench.corpora {
        let (mut times, mut counts) = ([Times::NONE; 2], Vec::new());
        for _ in 0..4 * bench.rounds.get() {
            for (jobs, times) in ["1", "2"].into_iter().zip(&mut times) {
                let (out, mut command) = (scratch.path().join("out"), Command::new(&spirula));
                command.arg("convert").arg(&corpus.folder).args(["--to", "glsl", "-j", jobs, "--out-dir"]).arg(&out);
                // A few modules are refused.
                let status = times.run(&mut command)?;
                ensure!(matches!(status.code(), Some(0 | 1 | 3)), "{command:?} ends with {status}");
                counts.push(WalkDir::new(&out).into_iter().flatten().filter(|it| it.file_type().is_file()).count());
                fs::remove_dir_all(&out)?;
            }
        }
        counts.dedup();
        ensure!(matches!(counts[..], [count] if count > 0), "the runs wrote {counts:?} files");
        let ([one, two], ms) = (times, |time: f64| format!("{time:.1}"));
        let (name, files, ratio) = (corpus.name.clone(), counts[0].to_string(), format!("{:.2}", one.wall / two.wall));
        print_row([name, files, ms(one.wall), ms(two.wall), ratio, ms(one.cpu), ms(two.cpu)]);
    }
    Ok(())
}

fn print_row([corpus, figures @ ..]: [String; 7]) {
    println!("{corpus:<12}{}", figures.map(|figure| format!("{figure:>11}")).concat());
}
