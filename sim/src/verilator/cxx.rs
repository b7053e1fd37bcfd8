//! Compiles Verilator's C++. Make is not used: it cannot share the runtime, nor work in a path with spaces.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

use super::cache::at;
use super::tool::run;
use super::{Design, Effort, Error, Verilator};

pub const CXX_FLAGS: &str = "-std=gnu++17 -w -fPIC -fvisibility=hidden -fvisibility-inlines-hidden -pthread \
    -DVL_USER_FATAL -DVL_USER_FINISH -DVL_USER_STOP -DVL_TIME_CONTEXT";

/// Makes a shared library of all the C++ files in `work`.
pub fn build_library(tools: &Verilator, design: &Design, work: &Path, library: &Path) -> Result<(), Error> {
    let runtime = Runtime::find(tools)?;
    let mut jobs = runtime.parts(design).map(Job::Runtime).collect::<Vec<_>>();
    for (number, (effort, files)) in units(work, design.effort)?.into_iter().enumerate() {
        let name = format!("unit{number}.cpp");
        let includes: String = files.iter().map(|file| format!("#include \"{file}\"\n")).collect();
        fs::write(work.join(&name), includes).map_err(at(work))?;
        jobs.push(Job::Unit(name, effort));
    }
    let objects = in_parallel(&jobs, |job| match job {
        Job::Runtime(part) => runtime.object(part),
        Job::Unit(name, effort) => {
            let mut compiler = runtime.compiler(*effort);
            compiler.arg("-include").arg(runtime.header(*effort)?).current_dir(work);
            compiler.arg(format!("-DVM_TRACE={}", u8::from(design.trace)));
            run(compiler.arg(format!("-DVM_COVERAGE={}", u8::from(design.coverage))).args(["-c", name]))?;
            Ok(work.join(name).with_extension("o"))
        }
    })?;
    run(command(tools).args(["-shared", "-pthread", "-o"]).arg(library).args(objects)).map(drop)
}

fn command(tools: &Verilator) -> Command {
    let mut words = tools.compiler.split_whitespace();
    let mut command = Command::new(words.next().expect("the name is not blank"));
    command.args(words);
    command
}

enum Job {
    Runtime(&'static str),
    Unit(String, Effort),
}

/// Uses a pool of its own: a caller's rayon thread that stole other work here could wait for a lock that it holds.
fn in_parallel(jobs: &[Job], work: impl Fn(&Job) -> Result<PathBuf, Error> + Sync) -> Result<Vec<PathBuf>, Error> {
    let in_pool = || {
        let pool = rayon::ThreadPoolBuilder::new().build().expect("threads can be started");
        pool.install(|| jobs.par_iter().with_max_len(1).map(&work).collect())
    };
    std::thread::scope(|scope| scope.spawn(in_pool).join().expect("compiling does not panic"))
}

/// Verilator's library and its precompiled header, which all models share.
struct Runtime<'a> {
    tools: &'a Verilator,
    include: PathBuf,
    compiler_version: String,
}

impl<'a> Runtime<'a> {
    fn find(tools: &'a Verilator) -> Result<Self, Error> {
        let root = run(Command::new("verilator").args(["--getenv", "VERILATOR_ROOT"]))?;
        let compiler_version = run(command(tools).arg("--version"))?;
        Ok(Self { tools, include: Path::new(&root).join("include"), compiler_version })
    }

    fn parts(&self, design: &Design) -> impl Iterator<Item = &'static str> {
        let optional = [design.trace.then_some("verilated_vcd_c"), design.coverage.then_some("verilated_cov")];
        ["verilated", "verilated_threads"].into_iter().chain(optional.into_iter().flatten())
    }

    fn compiler(&self, effort: Effort) -> Command {
        let mut compiler = command(self.tools);
        compiler.args(CXX_FLAGS.split_whitespace()).args(optimiser(effort));
        compiler.arg("-I").arg(&self.include).arg("-I").arg(self.include.join("vltstd"));
        compiler
    }

    fn cached(
        &self,
        name: &str,
        effort: Effort,
        make: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let key = (&self.tools.version, &self.include, &self.compiler_version, CXX_FLAGS, optimiser(effort), name);
        self.tools.cache.file("runtime", key, name, |file, _| make(file))
    }

    fn object(&self, part: &str) -> Result<PathBuf, Error> {
        self.cached(&format!("{part}.o"), Effort::High, |object| {
            let source = self.include.join(part).with_extension("cpp");
            run(self.compiler(Effort::High).arg("-c").arg(source).arg("-o").arg(object)).map(drop)
        })
    }

    /// Parsing `verilated.h` would take longer than all the rest of a small model.
    fn header(&self, effort: Effort) -> Result<PathBuf, Error> {
        self.cached("common.h", effort, |header| {
            fs::write(header, "#include \"verilated.h\"\n").map_err(at(header))?;
            let mut compiler = self.compiler(effort);
            run(compiler.args(["-x", "c++-header"]).arg(header).arg("-o").arg(header.with_extension("h.gch"))).map(drop)
        })
    }
}

pub fn optimiser(effort: Effort) -> &'static [&'static str] {
    match effort {
        Effort::Low => &["-O0"],
        Effort::High => &["-O1"],
    }
}

/// Groups the C++ files into few compiler runs. Code that runs once is not optimised.
fn units(work: &Path, effort: Effort) -> Result<Vec<(Effort, Vec<String>)>, Error> {
    /// Each compiler reads the model's headers again, which less than this does not repay.
    const UNIT_BYTES: u64 = 2_000_000;
    let mut files = Vec::new();
    for file in fs::read_dir(work).map_err(at(work))? {
        let (name, bytes) = file.and_then(|file| Ok((file.file_name(), file.metadata()?.len()))).map_err(at(work))?;
        let name = name.to_string_lossy().into_owned();
        // Newer Verilators write groups of their own, which repeat the other files.
        if name.ends_with(".cpp") && !name.contains("_vm_classes_") {
            let once = name.ends_with("__Slow.cpp") || name.contains("__Syms");
            files.push((if once { Effort::Low } else { effort }, name, bytes));
        }
    }
    files.sort_by(|a, b| a.1.cmp(&b.1));
    let mut units = Vec::new();
    for level in [Effort::High, Effort::Low] {
        let files: Vec<_> = files.iter().filter(|file| file.0 == level).collect();
        let bytes: u64 = files.iter().map(|file| file.2).sum();
        let mut groups = vec![(0, Vec::new()); (bytes.div_ceil(UNIT_BYTES) as usize).min(files.len())];
        for (_, name, bytes) in files {
            let lightest = groups.iter_mut().min_by_key(|group| group.0).expect("there is a group if there is a file");
            lightest.0 += bytes;
            lightest.1.push(name.clone());
        }
        units.extend(groups.into_iter().map(|(_, names)| (level, names)));
    }
    Ok(units)
}
