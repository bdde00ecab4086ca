//! The steps of a build.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;

use super::plan::{self, Shader};
use super::project::Project;
use super::search::{Search, Watched, refuse_missing_inputs};
use super::store::Store;
use super::translate::{Built, Translator, tally};
use super::{Build, Report, depfile, manifest, rust};
use crate::Plain;
use crate::cli::failure::Failure;
use crate::cli::progress::Progress;

#[derive(Default)]
pub(super) struct Run {
    pub(super) report: Report,
    pub(super) failures: Vec<Failure>,
    pub(super) watched: Watched,
}

pub(super) fn run(build: &Build, progress: &(dyn Fn(Progress) + Sync)) -> Run {
    let mut run = Run::default();
    if let Err(failure) = run.project(build, progress) {
        run.failures.push(failure);
    }
    run.report.warnings.iter_mut().for_each(|warning| *warning = Plain(warning).to_string());
    run
}

impl Run {
    /// An error here has stopped the whole build.
    fn project(&mut self, build: &Build, progress: &(dyn Fn(Progress) + Sync)) -> Result<(), Failure> {
        let mut project = Project::read(&build.project)?;
        if let Some(in_dir) = &build.in_dir {
            (project.in_dir, project.in_dir_span) = (in_dir.clone(), None);
        }
        refuse_missing_inputs(&project)?;
        project.rust = build.rust.unwrap_or(project.rust);
        self.report.warnings.append(&mut project.warnings);
        let settings = project.scopes.iter().flat_map(|scope| scope.all_settings());
        let maps = settings.filter_map(|settings| Some(settings.bindings.as_ref()?.as_ref()?.0.path.clone()));
        self.watched.files.extend(maps.chain([build.project.clone()]));

        let out_dir = build.out_dir.as_ref().or(project.out_dir.as_ref()).ok_or_else(|| {
            let failure = project.source.mistake(&(0..0), "the file has no `out-dir`");
            failure.with_help(r#"add a line such as out-dir = "build/shaders", or pass --out-dir"#)
        })?;
        let out_dir = if out_dir.as_os_str().is_empty() { Path::new(".") } else { out_dir };
        let jobs = build.jobs.or(project.jobs).map_or(0, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build();
        let pool = pool.map_err(|error| Failure::usage(error).with_help("ask for fewer jobs"))?;
        let store = Store::open(PathBuf::from(out_dir), || progress(Progress::Waiting))?;
        pool.install(|| self.outputs(&project, &store, progress))
    }

    fn outputs(
        &mut self,
        project: &Project,
        store: &Store,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Failure> {
        let start = SystemTime::now();
        let Self { report, failures, watched } = self;
        let (files, libraries) =
            Search { project, out_dir: &store.root, watched, warnings: &mut report.warnings, failures }.run()?;
        let groups = plan::groups(project, &files, &libraries)?;
        let shaders = plan::shaders(project, &files, &groups)?;

        progress(Progress::Planned(
            shaders.iter().flat_map(|shader| &shader.plan).map(|plan| plan.variants.len()).sum(),
        ));
        let translator = Translator::new(store, progress);
        let translate = |shader: &Shader<'_>| shader.plan.as_ref().map_or(Vec::new(), |plan| translator.shader(plan));
        let built: Vec<Vec<Built>> = shaders.par_iter().with_max_len(1).map(translate).collect();
        for (shader, built) in shaders.iter().zip(&built) {
            match &shader.plan {
                Ok(plan) => tally(plan, built, report, failures),
                Err(failure) => failures.push(failure.clone()),
            }
        }
        // A damaged library fails each shader that needs it in the same way.
        failures.dedup_by(|one, other| (one.file(), one.message()) == (other.file(), other.message()));

        failures.extend(store.put("manifest.json", manifest::text(project, &shaders, &built).as_bytes()).err());
        if project.rust {
            failures.extend(store.put("shaders.rs", rust::text(&shaders, &built).as_bytes()).err());
        }
        failures.extend(depfile::write(store, watched).err());
        if failures.is_empty() {
            failures.extend(depfile::stamp(store, watched, start).err());
        }
        store.finish(report, failures);
        Ok(())
    }
}
