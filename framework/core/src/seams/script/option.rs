//! The options that a suite declares.

/// An option: `--NAME VALUE` on the command line, or `PLUMBLINE_NAME` in the environment.
#[derive(Debug)]
#[non_exhaustive]
pub struct SuiteOption {
    /// Its name, in kebab case.
    pub name: &'static str,
    /// What help calls its value, such as `DIR`. Empty for a switch.
    pub value: &'static str,
    /// What it does.
    pub help: &'static str,
    /// Its value is redacted from every output.
    pub is_secret: bool,
    /// It may be given many times, and its values are joined by commas.
    pub is_list: bool,
    /// What joins the values of a list.
    pub separator: &'static str,
}

impl SuiteOption {
    /// An option with its help.
    pub const fn new(name: &'static str, value: &'static str, help: &'static str) -> Self {
        Self {
            name,
            value,
            help,
            is_secret: false,
            is_list: false,
            separator: ",",
        }
    }

    /// An option that takes no value.
    pub const fn switch(name: &'static str, help: &'static str) -> Self {
        Self::new(name, "", help)
    }

    /// Redacts its value from every output.
    #[must_use]
    pub const fn secret(mut self) -> Self {
        self.is_secret = true;
        self
    }

    /// Lets it be given many times.
    #[must_use]
    pub const fn list(mut self) -> Self {
        self.is_list = true;
        self
    }

    /// Lets it be given many times, with values that may hold commas. They are joined by newlines.
    #[must_use]
    pub const fn lines(mut self) -> Self {
        self.separator = "\n";
        self.list()
    }

    pub(super) fn in_environment(&self) -> Option<String> {
        let name = self.name.replace('-', "_").to_uppercase();
        let value = std::env::var(format!("PLUMBLINE_{name}")).ok()?;
        let is_off = self.value.is_empty() && matches!(value.as_str(), "0" | "false");
        (!value.is_empty() && !is_off).then_some(value)
    }
}
