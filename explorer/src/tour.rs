//! The tour: a course of lessons that lead from one to the next, and then further reading.

use serde::Serialize;

use crate::function::Folder;
use crate::linking::LINKING;
use crate::{Link, Purpose, Site, Stop, lessons};

pub const EXECUTABLE: &str = "executable";

/// It has no cards unless the site is the tour.
#[derive(Serialize)]
pub struct Tour<'a> {
    cards: Vec<Card<'a>>,
    /// On the engines. They follow the lessons.
    chapters: &'a [Link],
}

#[derive(Serialize)]
struct Card<'a> {
    #[serde(skip)]
    stop: &'a Stop,
    is_lesson: bool,
    pass: Option<&'static str>,
    title: &'static str,
    caption: &'a str,
    source: &'a str,
    /// From the site's folder.
    page: String,
}

/// What stands above an example's pages.
#[derive(Serialize)]
pub struct Caption<'a> {
    heading: String,
    text: &'a str,
    previous: Option<String>,
    next: String,
    next_title: &'a str,
}

fn is_of_function(stop: &Stop) -> bool {
    ![EXECUTABLE, LINKING].contains(&&*stop.page)
}

impl<'a> Tour<'a> {
    pub fn new(site: &'a Site<'a>, folders: &[Folder<'_>]) -> Tour<'a> {
        let Purpose::Tour(stops) = &site.purpose else {
            return Tour { cards: Vec::new(), chapters: &[] };
        };
        let card = |stop: &'a Stop| {
            let folder = folders.iter().find(|folder| folder.row.name == stop.function)?;
            let source = site.program.sources.text(site.program.funcs[folder.row.id()].span);
            Some(Card {
                stop,
                is_lesson: stop.is_lesson,
                pass: site.catalog.iter().map(|pass| pass.0).find(|&pass| pass == stop.page),
                title: lessons::title(&stop.page)?,
                caption: &stop.caption,
                source: if is_of_function(stop) { source } else { "" },
                page: match &*stop.page {
                    EXECUTABLE => site.executable.as_ref().map(|_| "elf.html".into())?,
                    LINKING => format!("{LINKING}.html"),
                    page => folder.link_to(page),
                },
            })
        };
        Tour { cards: stops.iter().filter_map(card).collect(), chapters: &site.runs }
    }

    /// `root` leads from the function's pages to the site's folder.
    pub fn caption(&self, function: &str, root: &str) -> Option<Caption<'a>> {
        let is_it = |card: &Card<'_>| card.stop.function == function && is_of_function(card.stop);
        Some(self.caption_at(self.cards.iter().position(is_it)?, root))
    }

    pub fn caption_of_page(&self, page: &str) -> Option<Caption<'a>> {
        Some(self.caption_at(self.cards.iter().position(|it| it.stop.page == page)?, ""))
    }

    fn caption_at(&self, at: usize, root: &str) -> Caption<'a> {
        let lessons = self.cards.iter().filter(|card| card.is_lesson).count();
        let link = |card: &Card<'_>| format!("{root}{}", card.page);
        // The course ends where further reading is listed.
        let next = self.cards.get(at + 1).filter(|_| at + 1 != lessons);
        let chapter = self.chapters.first().filter(|_| at + 1 == lessons);
        let next = next.map(|card| (&*card.page, card.title));
        let next = next.or(chapter.map(|it| (&*it.page, &*it.title)));
        let (next, next_title) = next.unwrap_or(("index.html#further", "Further reading"));
        Caption {
            heading: match at.checked_sub(lessons) {
                None => format!("Lesson {} of {lessons}", at + 1),
                Some(at) => format!("Further reading {} of {}", at + 1, self.cards.len() - lessons),
            },
            text: self.cards[at].caption,
            previous: at.checked_sub(1).map(|at| link(&self.cards[at])),
            next: format!("{root}{next}"),
            next_title,
        }
    }
}
