//! Files to model: parse, validate, verify the manifest, import a corpus, and prepare.

pub(crate) mod baseline;
mod cases;
mod draft;
mod folder;
mod import;
pub(crate) mod manifest;
mod near_misses;
mod own_cases;
pub(crate) mod report;
mod scripts;
pub(crate) mod skip_list;
#[cfg(test)]
mod tests;
mod validate;

use std::collections::HashSet;
use std::path::Path;

use crate::base::exact::Json;
use crate::base::{Error, Result, disk, inputs, json, sha256_hex};
use crate::model::{Case, Cases, Contents, DEFINITION, Expect, Files, Options, SUITE_FORMAT};
use crate::seams::script::{LoadedSuite, Origin, Suite};
pub use draft::{Draft, Need};
pub use import::{cached_corpus, whole_digest};
pub use scripts::Scripts;

impl Suite {
    /// Reads the suite, verifies its manifest, and imports its corpus if it has one.
    pub fn load(&self, options: &Options) -> Result<LoadedSuite> {
        self.load_for(Need::Cases, options)
    }

    /// The same, for a command that may do without the corpus.
    pub fn load_for(&self, need: Need, options: &Options) -> Result<LoadedSuite> {
        self.load_part(need, None, options)
    }

    /// The same, but of a corpus it reads little more than the case with this id.
    pub(crate) fn load_excerpt(&self, id: &str, options: &Options) -> Result<LoadedSuite> {
        self.load_part(Need::Cases, Some(id), options)
    }

    fn load_part(&self, need: Need, only: Option<&str>, options: &Options) -> Result<LoadedSuite> {
        let mut draft = match self.origin {
            Origin::Folder(path) => verified_folder(Path::new(path))?,
            Origin::Embedded(folder) => {
                Draft::verified(Files::embedded(self.name(), folder), None)?
            }
        };
        let options = draft.import_part(need, only, options)?;
        let suite = draft.prepared(self.script, &options)?;
        let written = &suite.definition().name;
        let declared = self.name();
        if written != declared {
            let message =
                format!("the suite is called `{written}`, but Rust declares it as `{declared}`");
            return Err(Error::new(message, "use one name in both").at(suite.place_of(DEFINITION)));
        }
        Ok(suite)
    }

    /// Loads one catalogue file as a suite with this one's Rust. It needs no manifest, and its
    /// digest is the file's.
    pub fn load_catalogue(&self, file: &Path, options: &Options) -> Result<LoadedSuite> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let content = disk::read(file)?;
        let definition = serde_json::json!({
            "format": SUITE_FORMAT, "name": "", "version": "", "catalogue": name
        });
        let definition = json::typed(&Json::of(&definition)?)?;
        let digest = sha256_hex(&content);
        let mut files = Files::new(file.parent().unwrap_or(Path::new("")));
        files.insert(name.into_owned(), content);
        let contents = Contents::new(definition, Cases::default(), files, digest, None);
        Draft::of(contents).prepared(self.script, options)
    }
}

impl Scripts<'_> {
    /// Loads a folder.
    pub fn load(self, folder: &Path, need: Need, options: &Options) -> Result<LoadedSuite> {
        let mut draft = verified_folder(folder)?;
        let options = draft.import(need, options)?;
        self.prepare(draft, &options)
    }
}

fn verified_folder(folder: &Path) -> Result<Draft> {
    let files = folder::read(folder)?;
    // Its manifest pins every file, so nothing may be written there.
    inputs::protect(folder);
    Draft::verified(files, Some(folder))
}

impl LoadedSuite {
    /// For [`Suite::prepare`]: replaces the cases, holding the new ones to the same rules as those
    /// in files.
    pub fn set_cases(&mut self, cases: Vec<Case>) -> Result<()> {
        let definition = &self.contents.definition;
        let files = &self.contents.files;
        let mut checked = Cases::default();
        let mut ids = HashSet::new();
        for mut case in cases {
            validate::case(&mut case, definition, files)
                .map_err(|fault| fault.error.at(format!("case `{}`", case.id)))?;
            checked.push_whole(&case, files);
            if let Some(id) = ids.replace(case.id) {
                return Err(cases::duplicate(&id));
            }
        }
        self.contents.cases = checked;
        Ok(())
    }

    /// Reads what a response must be like, under the rules for an `http` case, but that `status`
    /// may be left out.
    pub fn expectation(&self, written: &Json) -> Result<Expect> {
        let mut expect: Expect = json::typed(written)?;
        expect.normalise();
        validate::of_response(&expect, &self.contents).map_err(|fault| fault.error)?;
        Ok(expect)
    }
}
