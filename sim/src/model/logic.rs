//! A design's logic, as a sum of terms whose weights are fitted to the syntheses in `synthesised.csv`.
//!
//! `scripts/calibrate` writes that file. ECP5 has enough syntheses to weigh every term. Each family then scales three
//! groups of those terms, which takes few syntheses of its own.

use std::sync::LazyLock;

use fpga_dbscan_hdl::board::Family;
use fpga_dbscan_hdl::{Arch, Config, Metric, Settings};

const FAMILIES: [(Family, &str); 4] =
    [(Family::Ecp5, "ecp5"), (Family::Ice40, "ice40"), (Family::Gowin, "gowin"), (Family::Xilinx7, "xilinx7")];

/// What Yosys makes of a core and a board's top level, in the family's own units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Logic {
    /// Look-up tables.
    pub luts: u64,
    /// Flip-flops.
    pub ffs: u64,
    /// Multipliers.
    pub dsps: u64,
}

/// Estimates the logic of a core with a board's serial link. Block RAMs are counted by
/// [`Board::block_rams`](fpga_dbscan_hdl::board::Board::block_rams).
pub fn logic(config: &Config, family: Family) -> Logic {
    static FITS: LazyLock<[Fit; 4]> = LazyLock::new(|| FAMILIES.map(|(family, _)| Fit::to(family)));
    FITS.iter().find(|fit| fit.family == family).expect("every family is listed").estimate(config)
}

const TERMS: usize = 10;
/// The terms that do not grow with the PEs come first.
const FIXED_TERMS: usize = 5;

/// The quantities that the parts of a design grow with.
fn terms(config: &Config) -> [f64; TERMS] {
    let (sweep, metric, dims, width) = (config.arch() == Arch::Sweep, config.metric(), config.dims(), config.width());
    let (address, point) = (f64::from(config.addr_width()), f64::from(dims * width));
    let pes = f64::from(if sweep { config.sweep_plan().batch } else { config.pes() });
    let boxed = config.compares_bounds();
    let only = |wanted: bool, size: f64| if wanted { size } else { 0.0 };
    [
        1.0,
        address,
        only(sweep, address),
        point,
        only(config.max_clusters() > 0, point + f64::from(dims) * address / 3.0),
        only(sweep, pes * address),
        only(!sweep, pes * address),
        only(boxed, pes * point),
        only(!boxed && metric == Metric::Manhattan, pes * point),
        f64::from(metric.power() - 1) * pes * point,
    ]
}

/// The squarers of a Euclidean core.
fn squares(config: &Config) -> f64 {
    f64::from((config.metric().power() - 1) * config.pes() * config.dims())
}

/// A square takes three products where a coordinate is wider than an 18-bit multiplier.
fn products(config: &Config) -> f64 {
    squares(config) * if config.width() <= 18 { 1.0 } else { 3.0 }
}

type Sample = (Config, Logic);

fn samples(family: Family) -> Vec<Sample> {
    let lines = include_str!("synthesised.csv").lines().filter(|line| !line.starts_with('#')).skip(1);
    let sample = |line: &str| {
        let [name, arch, metric, numbers @ ..] = &line.split(',').collect::<Vec<_>>()[..] else { return None };
        let numbers: Vec<u32> = numbers.iter().map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let [pes, dims, width, max_points, max_clusters, luts, ffs, dsps] = numbers[..] else { return None };
        let [pes, dims, width, max_points, max_clusters] = [pes, dims, width, max_points, max_clusters].map(Some);
        let (arch, metric) = (Some(arch.parse().ok()?), Some(metric.parse().ok()?));
        let settings = Settings { arch, metric, pes, dims, width, max_points, max_clusters, ..Settings::default() };
        let logic = Logic { luts: luts.into(), ffs: ffs.into(), dsps: dsps.into() };
        Some(FAMILIES.contains(&(family, name)).then_some((settings.check().ok()?, logic)))
    };
    lines.filter_map(|line| sample(line).expect("scripts/calibrate writes whole rows")).collect()
}

/// The fit of one kind of cell in one family.
struct Cells {
    on_ecp5: [f64; TERMS],
    factors: [f64; 3],
}

impl Cells {
    fn fit(family: Family, count: fn(&Logic) -> u64) -> Self {
        let on_ecp5 = least_squares(samples(Family::Ecp5).iter().map(|(config, logic)| (terms(config), count(logic))));
        let factors =
            least_squares(samples(family).iter().map(|(config, logic)| (groups(&on_ecp5, config), count(logic))));
        Self { on_ecp5, factors }
    }

    fn estimate(&self, config: &Config) -> u64 {
        dot(&self.factors, &groups(&self.on_ecp5, config)).round() as u64
    }
}

/// The fixed part and the PEs as on ECP5, and the squarers where Yosys builds them of logic.
fn groups(on_ecp5: &[f64; TERMS], config: &Config) -> [f64; 3] {
    let terms = terms(config);
    let fixed = dot(&on_ecp5[..FIXED_TERMS], &terms);
    [fixed, dot(on_ecp5, &terms) - fixed, squares(config) * f64::from(config.width().pow(2))]
}

struct Fit {
    family: Family,
    luts: Cells,
    ffs: Cells,
    dsps_per_product: f64,
}

impl Fit {
    fn to(family: Family) -> Self {
        let [dsps_per_product] =
            least_squares(samples(family).iter().map(|(config, logic)| ([products(config)], logic.dsps)));
        let (luts, ffs) = (Cells::fit(family, |logic| logic.luts), Cells::fit(family, |logic| logic.ffs));
        Self { family, luts, ffs, dsps_per_product }
    }

    fn estimate(&self, config: &Config) -> Logic {
        let dsps = (self.dsps_per_product * products(config)).round() as u64;
        Logic { luts: self.luts.estimate(config), ffs: self.ffs.estimate(config), dsps }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The weights, none negative, with the least squared relative error: by coordinate descent.
fn least_squares<const N: usize>(samples: impl Iterator<Item = ([f64; N], u64)>) -> [f64; N] {
    let (mut products, mut sums) = ([[0.0; N]; N], [0.0; N]);
    for (terms, measured) in samples {
        let scale = (measured.max(1) as f64).powi(-2);
        for (row, term) in terms.iter().enumerate() {
            sums[row] += scale * term * measured as f64;
            products[row].iter_mut().zip(terms).for_each(|(product, other)| *product += scale * term * other);
        }
    }
    let mut weights = [0.0; N];
    for at in (0..N).cycle().take(5000 * N).filter(|&at| products[at][at] > 0.0) {
        weights[at] = (weights[at] + (sums[at] - dot(&products[at], &weights)) / products[at][at]).max(0.0);
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_recovered_and_never_negative() {
        let line = [1.0, 2.0, 5.0].map(|x| ([1.0, x], (300.0 + 7.0 * x) as u64));
        let [base, slope] = least_squares(line.into_iter());
        assert!((base - 300.0).abs() < 1e-6 && (slope - 7.0).abs() < 1e-6);
        assert_eq!(least_squares([([1.0, 1.0], 20), ([1.0, 2.0], 10)].into_iter())[1], 0.0);
    }

    #[test]
    fn estimates_are_near_every_synthesis() {
        for (family, name) in FAMILIES {
            let samples = samples(family);
            assert!(
                samples.len() > if family == Family::Ecp5 { TERMS } else { 3 },
                "{name} has too few syntheses for a fit"
            );
            for (config, measured) in samples {
                let estimate = logic(&config, family);
                let pairs =
                    [(estimate.luts, measured.luts), (estimate.ffs, measured.ffs), (estimate.dsps, measured.dsps)];
                for (estimate, measured) in pairs {
                    assert!(
                        estimate.abs_diff(measured) * 100 <= 15 * measured,
                        "{name} {config:?}: {estimate} {measured}"
                    );
                }
            }
        }
    }
}
