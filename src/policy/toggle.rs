//! Editing a policy by pointing at a folder.

use super::{Policy, PolicyError, Preview, Rule, Survey, quote_path};
use crate::model::FolderPath;

impl Survey {
    /// The text with the smallest change that takes a folder in if it is out, or out if it is in.
    /// No folder outside it changes sides. `None` if no rule can do that.
    pub fn toggled(&self, text: &str, folder: &FolderPath) -> Result<Option<String>, PolicyError> {
        let policy = Policy::parse(text)?;
        let before = self.preview(&policy);
        let Some(own) = before.folders.iter().find(|own| own.folder == *folder) else { return Ok(None) };
        let names_it = |rule: &&Rule| match rule.alias.map(|role| role.alias()) {
            None => rule.path.folded() == folder.folded(),
            alias => {
                let mut starts = before.folders.iter().filter(|start| start.alias == alias);
                starts.any(|start| start.folder.join(&rule.path).folded() == folder.folded())
            }
        };
        let dropped: Vec<_> = policy.rules.iter().filter(names_it).map(|rule| rule.line).collect();
        let kept = text.lines().zip(1..).filter(|(_, line)| !dropped.contains(line));
        let kept: String = kept.map(|(text, _)| format!("{text}\n")).collect();

        let path = own.alias.clone().unwrap_or_else(|| quote_path(folder));
        let rule = format!("{} {path}\n", if own.selected { "exclude" } else { "include" });
        let does_it = |after: Preview| {
            before.folders.iter().zip(&after.folders).all(|(old, new)| match old.folder.0.strip_prefix(&folder.0[..]) {
                Some([]) => old.selected != new.selected,
                Some(_) => true,
                None => old.selected == new.selected,
            })
        };
        // The first `include` would leave all else out, and without the last one all else would come in.
        let additions = [String::new(), rule.clone(), format!("include /\n{rule}"), "exclude /\n".to_owned()];
        let mut texts = additions.into_iter().map(|addition| format!("{kept}{addition}"));
        Ok(texts.find(|text| Policy::parse(text).is_ok_and(|policy| does_it(self.preview(&policy)))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_change_is_made_and_other_folders_stay_as_they_are() {
        let path = |text: &str| text.split('/').collect::<FolderPath>();
        let folders = ["Inbox", "Inbox/Private", "Work"].map(|name| (path(name), None)).into();
        let survey = Survey { folders, ..Survey::default() };
        let toggled = |text, folder| survey.toggled(text, &path(folder)).unwrap().unwrap();
        assert_eq!(toggled("# Mine", "Inbox"), "# Mine\nexclude _WellKnownFolderName.Inbox\n");
        assert_eq!(toggled("exclude _WellKnownFolderName.Inbox/private", "Inbox/Private"), "");
        assert_eq!(toggled("exclude Inbox", "Inbox/Private"), "exclude Inbox\ninclude /\ninclude Inbox/Private\n");
        assert_eq!(toggled("include Work", "Work"), "exclude /\n");
    }
}
