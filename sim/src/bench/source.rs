//! Drives the point stream and the settings.

use fpga_dbscan_hdl::{Beats, Config};
use rand::prelude::*;

use super::{Job, Random, Stream, chance};
use crate::verilator::{Error, Model, Port};

/// The beat on offer.
#[derive(Clone, Copy)]
pub struct Beat {
    pub job: usize,
    pub first: bool,
    pub last: bool,
    has_point: bool,
}

pub struct Source {
    stream: Stream,
    eps: Port,
    min_pts: Port,
    cycle_budget: Port,
    table_enable: Port,
    beats: Beats,
    lowest: i64,
    max_eps: u128,
    job: usize,
    point: usize,
    begun: bool,
    offer: Option<Beat>,
    /// Space for one beat, kept to spare an allocation per cycle.
    values: Vec<i64>,
    bytes: Vec<u8>,
    words: Vec<u32>,
}

impl Source {
    pub fn new(model: &Model, config: &Config) -> Result<Self, Error> {
        let beats = config.beats();
        Ok(Self {
            stream: Stream::find(model, "s_axis")?,
            eps: model.port("eps")?,
            min_pts: model.port("min_pts")?,
            cycle_budget: model.port("cycle_budget")?,
            table_enable: model.port("table_enable")?,
            beats,
            lowest: *config.coordinate_range().start(),
            max_eps: config.max_eps(),
            job: 0,
            point: 0,
            begun: false,
            offer: None,
            values: Vec::new(),
            bytes: vec![0; beats.point_bytes().next_multiple_of(4)],
            words: Vec::new(),
        })
    }

    /// Withdraws any offer, and goes on with the first beat of `job`.
    pub fn restart(&mut self, model: &mut Model, job: usize) {
        (self.job, self.point, self.begun, self.offer) = (job, 0, false, None);
        model.set(self.stream.valid, 0);
    }

    /// Sets the inputs for the next rising edge.
    #[inline]
    pub fn drive(&mut self, model: &mut Model, jobs: &[Job], random: &mut Random) {
        if self.offer.is_some() {
            return;
        }
        let Some(traffic) = jobs.get(self.job).or(jobs.last()).map(|job| job.traffic) else { return };
        if traffic.scramble {
            self.scramble(model, random);
        }
        if self.job < jobs.len() && !chance(random, traffic.idle) {
            self.offer(model, &jobs[self.job], random);
        }
        model.set(self.stream.valid, self.offer.is_some().into());
    }

    /// The beat that the next rising edge transfers.
    #[inline]
    pub fn sample(&mut self, model: &Model) -> Option<Beat> {
        let beat = self.offer.take_if(|_| model.is_high(self.stream.ready))?;
        self.point += usize::from(beat.has_point);
        self.begun = !beat.last;
        if beat.last {
            (self.job, self.point) = (self.job + 1, 0);
        }
        Some(beat)
    }

    fn offer(&mut self, model: &mut Model, job: &Job, random: &mut Random) {
        let has_point = self.point < job.frame.len() && !chance(random, job.traffic.gaps);
        let last = self.point + usize::from(has_point) == job.frame.len() && !chance(random, job.traffic.gaps);
        if !self.begun {
            let eps = job.frame.threshold.min(self.max_eps);
            model.set_words(self.eps, &[0, 32, 64, 96].map(|shift| (eps >> shift) as u32));
            model.set(self.min_pts, job.frame.min_pts.into());
            model.set(self.cycle_budget, job.cycle_budget.into());
            model.set(self.table_enable, job.table.into());
            model.set(self.stream.user, job.tag.into());
        }
        if has_point {
            self.values.clear();
            self.values.extend(job.frame.point(self.point).iter().map(|&value| i64::from(value) + self.lowest));
            self.beats.pack_point(&self.values, &mut self.bytes);
            self.words.clear();
            self.words.extend(self.bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)));
            model.set_words(self.stream.data, &self.words);
        }
        model.set_words(self.stream.keep, &[if has_point { u32::MAX } else { 0 }; 4]);
        model.set(self.stream.last, last.into());
        self.offer = Some(Beat { job: self.job, first: !self.begun, last, has_point });
    }

    fn scramble(&mut self, model: &mut Model, random: &mut Random) {
        let Stream { data, keep, last, user, .. } = self.stream;
        for port in [self.eps, self.min_pts, self.cycle_budget, self.table_enable, data, keep, last, user] {
            // Small values matter most: a small budget or min-pts changes a result where a huge one may not.
            let shift = random.random_range(0..32);
            self.words.clear();
            self.words.extend((0..model.width(port).div_ceil(32)).map(|_| random.next_u32() >> shift));
            model.set_words(port, &self.words);
        }
    }
}
