//! `--task`, with which `bench` and `verify` select a detector.

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches, ValueEnum};

use super::contours::{ContourAdapter, ContourFlags};
use super::lines::{LineAdapter, LineFlags};
use super::subjective::{SubjectiveAdapter, SubjectiveFlags};
use crate::exit::make_usage_error;
use crate::flags::format_choice;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Task {
    Extract,
    Lines,
    Subjective,
}

#[derive(Debug, Args)]
pub struct TaskFlags {
    /// The command whose detector runs. Only that command's options are accepted
    #[arg(long, value_enum, default_value = "extract", help_heading = "Task")]
    task: Task,
    #[command(flatten)]
    contour: Tracked<ContourFlags>,
    #[command(flatten)]
    subjective: Tracked<SubjectiveFlags>,
    #[command(flatten)]
    lines: Tracked<LineFlags>,
}

pub enum TaskAdapter {
    Extract(Box<ContourAdapter>),
    Lines(LineAdapter),
    Subjective(SubjectiveAdapter),
}

impl TaskFlags {
    pub fn create_adapter(&self) -> Result<TaskAdapter> {
        self.contour.require_task(self.task, &[Task::Extract])?;
        self.subjective.require_task(self.task, &[Task::Subjective])?;
        self.lines.require_task(self.task, &[Task::Lines, Task::Subjective])?;
        Ok(match self.task {
            Task::Extract => TaskAdapter::Extract(self.contour.flags.create_adapter()?.into()),
            Task::Lines => TaskAdapter::Lines(self.lines.flags.create_adapter()?),
            Task::Subjective => {
                TaskAdapter::Subjective(self.subjective.flags.create_adapter(&self.lines.flags)?)
            }
        })
    }
}

/// A group of flags that records whether any of them is on the command line. The parsed values
/// cannot show that, because an explicit value may equal the default.
#[derive(Debug)]
struct Tracked<T> {
    flags: T,
    /// The long name of one flag that is on the command line.
    explicit_flag: Option<String>,
}

impl<T> Tracked<T> {
    fn require_task(&self, actual: Task, allowed: &[Task]) -> Result<()> {
        match &self.explicit_flag {
            Some(flag) if !allowed.contains(&actual) => {
                let names: Vec<String> = allowed.iter().copied().map(format_choice).collect();
                Err(make_usage_error(format!(
                    "--{flag} requires --task {}; got --task {}",
                    names.join(" or "),
                    format_choice(actual)
                )))
            }
            _ => Ok(()),
        }
    }
}

impl<T: Args> FromArgMatches for Tracked<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let group = T::augment_args(Command::new("group"));
        let explicit = group.get_arguments().find(|argument| {
            matches.value_source(argument.get_id().as_str()) == Some(ValueSource::CommandLine)
        });
        Ok(Self {
            flags: T::from_arg_matches(matches)?,
            explicit_flag: explicit.and_then(|argument| argument.get_long()).map(String::from),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl<T: Args> Args for Tracked<T> {
    fn augment_args(command: Command) -> Command {
        T::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::augment_args_for_update(command)
    }
}
