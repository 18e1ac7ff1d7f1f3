//! The GDPR jobs, and the system log of their runs.

pub mod actions;
mod folders;
pub mod form;
mod sections;
mod view;

use anyhow::Result;

pub use view::draw;

use super::App;
use super::service::{Asked, Load, Slot};
use super::widgets::{Cursor, Step};
use crate::engine::{Archive, JobStatus};
use crate::model::GdprRun;

const RUNS_SHOWN: usize = 1000;

#[derive(Default)]
pub struct Gdpr {
    state: Load<State>,
    asked: Asked<()>,
    jobs: Cursor,
    runs: Cursor,
    pub is_in_log: bool,
    pub form: Option<form::Form>,
}

struct State {
    jobs: Vec<JobStatus>,
    /// Of all jobs, newest first.
    runs: Vec<GdprRun>,
}

impl Gdpr {
    fn job(&self) -> Option<&JobStatus> {
        self.state.ready()?.jobs.get(self.jobs.at)
    }

    pub fn step(&mut self, step: Step) {
        match (&mut self.form, self.state.ready()) {
            (Some(form), _) => form.cursor.step(step, form.job.sections().len()),
            (_, Some(state)) if self.is_in_log => self.runs.step(step, state.runs.len()),
            (_, Some(state)) => self.jobs.step(step, state.jobs.len()),
            _ => {}
        }
    }
}

pub fn ask(app: &mut App) {
    if app.gdpr.asked.need(&(), app.overview.generation, app.service.is_busy(Slot::Gdpr)).is_some() {
        app.service.ask(Slot::Gdpr, read, |app, result| app.gdpr.state = result.into());
    }
}

fn read(archive: &Archive) -> Result<State> {
    Ok(State { jobs: archive.reopen()?.gdpr_jobs()?, runs: archive.catalog()?.gdpr_runs(None, RUNS_SHOWN)? })
}

pub fn none(app: &App) -> Option<&'static str> {
    app.gdpr.job().is_none().then_some("there is no job")
}

pub fn back(app: &mut App) {
    if app.gdpr.form.is_some() { form::leave(app) } else { app.gdpr.is_in_log = false }
}
