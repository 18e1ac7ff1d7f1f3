//! Looking for words in the long text that is being read.

use super::Prompt;
use crate::tui::App;

pub fn open(app: &mut App) {
    let seek = |app: &mut App, text: &str| {
        if let Some(pager) = app.pager() {
            pager.sought = text.to_owned();
        }
    };
    app.open(Prompt::new("Find", |app, _| next(app, true)).live(seek));
}

pub fn next(app: &mut App, is_forward: bool) {
    let Some(pager) = app.pager() else { return };
    if !pager.jump(is_forward) {
        let notice = match pager.sought.as_str() {
            "" => "No hits here; / finds a word".to_owned(),
            sought => format!("`{sought}` is not in this text"),
        };
        app.notices.warn(notice);
    }
}
