//! Runs Verilator and the C++ compiler. Make is not used: it cannot share the runtime, nor work in a path with spaces.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;

use super::cache::{Cache, at};
use super::{Design, Effort, Error, Library, Repeated};

const SHIM: &str = include_str!("shim.cpp");

const DIRECTIVES: &str = "repeated.vlt";

const VERILATOR_FLAGS: &str = "--cc --prefix Vtop --Mdir . -O3 --x-assign unique --x-initial unique --no-timing \
    -Wno-fatal -Wno-lint -Wno-style --timescale 1ns/1ns --unroll-count 2048 --output-split 20000 \
    --output-split-cfuncs 500";

const CXX_FLAGS: &str = "-std=gnu++17 -w -fPIC -fvisibility=hidden -fvisibility-inlines-hidden -pthread \
    -DVL_USER_FATAL -DVL_USER_FINISH -DVL_USER_STOP -DVL_TIME_CONTEXT";

/// The installed Verilator, with a C++ compiler and a cache of compiled models.
#[derive(Clone, Debug)]
pub struct Verilator {
    version: String,
    compiler: String,
    cache: Cache,
}

impl Verilator {
    /// Finds `verilator` on the path. `CXX` names the compiler, and `FPGA_DBSCAN_CACHE` the cache.
    pub fn find() -> Result<Self, Error> {
        let version = run(Command::new("verilator").arg("--version"))?;
        if release(&version).is_some_and(|release| release < (5, 0)) {
            return Err(Error::TooOld(version));
        }
        let compiler = std::env::var("CXX").ok().filter(|name| !name.trim().is_empty()).unwrap_or("c++".into());
        Ok(Self { version, compiler, cache: Cache::of_user()? })
    }

    /// What `verilator --version` says.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Runs `--lint-only -Wall`. Any warning is an [`Error::Tool`].
    pub fn lint(&self, design: &Design) -> Result<(), Error> {
        let folder = tempfile::tempdir().map_err(at(&std::env::temp_dir()))?;
        verilate(design, folder.path(), ["--lint-only", "-Wall"])
    }

    /// Compiles the design, unless the cache has it, and loads it.
    pub fn build(&self, design: &Design) -> Result<Library, Error> {
        self.build_with(design, "")
    }

    /// As [`Verilator::build`], with C++ of the caller's own after the shim. [`Library::symbol`] finds its functions.
    pub fn build_with(&self, design: &Design, cpp: &str) -> Result<Library, Error> {
        let key =
            (&self.version, &self.compiler, VERILATOR_FLAGS, CXX_FLAGS, optimiser(design.effort), SHIM, cpp, design);
        let compile = |library: &Path, work: &Path| self.compile(design, cpp, library, work);
        Library::load(&self.cache.file("model", key, "model.so", compile)?)
    }

    fn compile(&self, design: &Design, cpp: &str, library: &Path, work: &Path) -> Result<(), Error> {
        let options = [(design.trace, "--trace"), (design.coverage, "--coverage-line")];
        let options = options.into_iter().filter_map(|(wanted, flag)| wanted.then_some(flag));
        let write = |name: &str, text: &str| fs::write(work.join(name), text).map_err(at(work));
        let sharing = self.sharing_flags(design).iter().copied();
        write(DIRECTIVES, &directives(&design.repeated))?;
        verilate(design, work, VERILATOR_FLAGS.split_whitespace().chain(options).chain(sharing))?;
        write("ports.inc", &port_list(&fs::read_to_string(work.join("Vtop.h")).map_err(at(work))?))?;
        write("shim.cpp", &format!("{SHIM}{cpp}"))?;

        let runtime = Runtime::find(self)?;
        let mut jobs = runtime.parts(design).map(Job::Runtime).collect::<Vec<_>>();
        for (number, (effort, files)) in units(work, design.effort)?.into_iter().enumerate() {
            let name = format!("unit{number}.cpp");
            write(&name, &files.iter().map(|file| format!("#include \"{file}\"\n")).collect::<String>())?;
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
        run(self.compiler().args(["-shared", "-pthread", "-o"]).arg(library).args(objects)).map(drop)
    }

    fn sharing_flags(&self, design: &Design) -> &'static [&'static str] {
        if design.repeated.is_empty() || design.coverage {
            // Each instance has counters of its own.
            &[]
        } else if release(&self.version).is_some_and(|release| release <= (5, 6)) {
            &[DIRECTIVES]
        } else {
            // In later releases the DFG pass looks through ports, which makes each instance's code differ again.
            &[DIRECTIVES, "-fno-dfg"]
        }
    }

    fn compiler(&self) -> Command {
        let mut words = self.compiler.split_whitespace();
        let mut command = Command::new(words.next().expect("the name is not blank"));
        command.args(words);
        command
    }
}

/// Reads "Verilator 5.006 2023-01-22 ...".
fn release(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split([' ', '.']).skip(1).map(str::parse);
    numbers.next()?.ok().zip(numbers.next()?.ok())
}

/// Verilator merges functions that are equal. They are if the module stays whole, and its inputs stay variables.
fn directives(repeated: &[Repeated]) -> String {
    let mut text = "`verilator_config\n".to_owned();
    for Repeated { module, own_inputs } in repeated {
        text += &format!("no_inline -module {module:?}\n");
        text.extend(own_inputs.iter().map(|input| format!("public_flat_rd -module {module:?} -var {input:?}\n")));
    }
    text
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
        let compiler_version = run(tools.compiler().arg("--version"))?;
        Ok(Self { tools, include: Path::new(&root).join("include"), compiler_version })
    }

    fn parts(&self, design: &Design) -> impl Iterator<Item = &'static str> {
        let optional = [design.trace.then_some("verilated_vcd_c"), design.coverage.then_some("verilated_cov")];
        ["verilated", "verilated_threads"].into_iter().chain(optional.into_iter().flatten())
    }

    fn compiler(&self, effort: Effort) -> Command {
        let mut compiler = self.tools.compiler();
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

fn optimiser(effort: Effort) -> &'static [&'static str] {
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

fn verilate<'a>(design: &Design, folder: &Path, flags: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
    let mut verilator = Command::new("verilator");
    verilator.current_dir(folder).args(flags).args(["--top-module", &design.top]).args(&design.arguments);
    for (name, text) in &design.sources {
        let name = Path::new(name).file_name().unwrap_or_default();
        fs::write(folder.join(name), text).map_err(at(folder))?;
        verilator.arg(name);
    }
    run(&mut verilator).map(drop)
}

/// Turns the header's `VL_IN8(&clk,0,0);` into the shim's `PORT(clk, 1, 1)`.
fn port_list(header: &str) -> String {
    let port = |line: &str| {
        let (kind, fields) = line.trim().strip_prefix("VL_")?.strip_suffix(");")?.split_once("(&")?;
        let mut fields = fields.split(',');
        let name = fields.next()?;
        let (high, low): (u32, u32) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        Some(format!("PORT({name}, {}, {})\n", high.abs_diff(low) + 1, u8::from(kind.starts_with("IN"))))
    };
    header.lines().filter_map(port).collect()
}

/// Returns what the command printed.
fn run(command: &mut Command) -> Result<String, Error> {
    let tool = command.get_program().to_string_lossy().into_owned();
    match command.stdin(Stdio::null()).output() {
        Ok(done) if done.status.success() => Ok(String::from_utf8_lossy(&done.stdout).trim().to_owned()),
        Ok(done) => {
            let printed = String::from_utf8_lossy(&done.stderr);
            let output = printed.lines().take(40).collect::<Vec<_>>().join("\n");
            Err(Error::Tool { tool, output: if output.is_empty() { done.status.to_string() } else { output } })
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::Missing(tool)),
        Err(error) => Err(Error::Tool { tool, output: error.to_string() }),
    }
}
