//! Where a name is defined, and where it is used. Paths in the answers are absolute.

use kjinja_checks::outline::WordPlaces;
use kjinja_core::source::OrderBy;

use super::{Assistant, Cursor};
use crate::workspace::paths;
use crate::{EntryKind, Location, World};

impl Assistant {
    pub(super) fn places_of(&self, word: &str) -> WordPlaces {
        if word.is_empty() {
            return WordPlaces::default();
        }
        self.session.run(&self.job.request, |job| job.places_of(word)).unwrap_or_default()
    }

    /// For a variable, the definition that wins comes first.
    pub fn definitions(&self, cursor: &Cursor) -> Vec<Location> {
        let mut places = Vec::new();
        let seen = self.seen.get(cursor.file).and_then(|seen| seen.expression_at(cursor));
        for value in seen.iter().flat_map(|expression| &expression.values) {
            places
                .extend(value.definitions.iter().enumerate().filter_map(|(rank, it)| Some((rank, it.place.clone()?))));
        }
        places.order_by(|(rank, _)| *rank);
        let mut places: Vec<_> = places.into_iter().map(|(_, place)| place).collect();
        if places.is_empty() && cursor.is_in_jinja() {
            places = self.places_of(&cursor.text[cursor.word()]).definitions;
        } else if places.is_empty() {
            places = self.targets(cursor);
        }
        self.distinct(places)
    }

    /// The handlers, files or roles that a line names.
    fn targets(&self, cursor: &Cursor) -> Vec<Location> {
        let word = cursor.scalar();
        let WordPlaces { handlers, mut files, .. } = self.places_of(word);
        if !handlers.is_empty() && cursor.own_key().or_else(|| cursor.outer_key()) == Some("notify") {
            return handlers;
        }
        let folder = paths::parent(cursor.file);
        for beside in [".", "../files", "../templates", "../vars", "files"] {
            files.push(paths::join(&paths::join(folder, beside), word));
        }
        files.retain(|file| self.job.world.kind(file).is_some_and(|kind| kind != EntryKind::Folder));
        let shared_start =
            |file: &String| file.split('/').zip(cursor.file.split('/')).take_while(|(a, b)| a == b).count();
        let nearest = files.iter().map(shared_start).max();
        files.retain(|file| Some(shared_start(file)) == nearest);
        if files.is_empty() && word.contains("{{") {
            files = self.followed_from(cursor);
        }
        files.into_iter().map(start_of).collect()
    }

    /// Where the task under the cursor led in the run.
    fn followed_from(&self, cursor: &Cursor) -> Vec<String> {
        let Some(seen) = self.seen.get(cursor.file) else { return Vec::new() };
        let Some(line) = seen.line_like(cursor) else { return Vec::new() };
        let links = seen.outline.links.iter().filter(|link| (link.place.line..=link.place.end_line).contains(&line));
        let mut files = Vec::new();
        for link in links {
            if self.job.world.kind(&self.job.world.absolute(&link.file)) == Some(EntryKind::Folder) {
                files.push(paths::join(&link.file, "tasks/main.yml"));
            } else {
                files.extend(self.places_of(&link.file).files.into_iter().next().or(Some(link.file.clone())));
            }
        }
        files
    }

    /// Every read of a variable, or every `notify` of a handler. The second list holds the definitions.
    pub fn references(&self, cursor: &Cursor) -> (Vec<Location>, Vec<Location>) {
        let is_about_a_handler =
            matches!(cursor.own_key().or_else(|| cursor.outer_key()), Some("name" | "listen" | "notify"));
        if is_about_a_handler && !cursor.is_in_jinja() {
            let found = self.places_of(cursor.scalar());
            return (self.distinct(found.notices), self.distinct(found.handlers));
        }
        let found = self.places_of(&cursor.text[cursor.word()]);
        (self.distinct(found.reads), self.distinct(found.definitions))
    }

    /// Those in real files.
    fn distinct(&self, places: Vec<Location>) -> Vec<Location> {
        let mut distinct = Vec::new();
        for place in places.into_iter().map(|place| self.placed(place)) {
            if !distinct.contains(&place) && self.job.world.exists(&place.file) {
                distinct.push(place);
            }
        }
        distinct
    }
}

fn start_of(file: String) -> Location {
    let mut place = Location::default();
    place.file = file;
    place.line = 1;
    place.column = 1;
    place.end_line = 1;
    place.end_column = 1;
    place
}
