//! Why a plan leaves a value as it is, although the configuration asks for another.

use super::pairs::Position;

#[derive(Clone)]
pub struct Kept {
    pub at: Position,
    pub reason: Reason,
    /// The value in the cloud, if a message may quote it.
    pub live: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The cloud's value moved, and only a replacement would put it back.
    WouldReplace,
    /// The cloud's value moved, and no call puts it back.
    CannotPutBack,
    /// The cloud's value moved, and putting it back would fail the plan with these words.
    MustWait(String),
    CannotUnset,
    WouldDowngrade,
    /// The official provider showed no difference here, so a switch must not act on it.
    HiddenByOfficial,
    /// It is unwritten, and nothing shows whether the platform set it or the user removed it.
    MayBeRemoved,
}
