//! Says in the summary what weakened the checks of names, and what would restore them.

use kjinja_run::RunState;
use kjinja_run::vars::BlindSpot;

pub(super) fn remarks(state: &RunState) -> impl Iterator<Item = String> {
    state.blind_spots().into_iter().map(|spot| remark(spot).to_owned())
}

fn remark(spot: BlindSpot) -> &'static str {
    match spot {
        BlindSpot::LockedVault => {
            "A locked vault may set any name, so only close misspellings count as undefined. To check every name, pass \
             `--vault-password-file`, or say what it holds: `--vault-names 'vault_*'`."
        }
        BlindSpot::Plugin => {
            "A plugin that kjinja does not run may set any name, so only close misspellings count as undefined. To check \
             every name, say what it sets with `--vault-names`."
        }
        BlindSpot::UnreadFile => {
            "A role or file that could not be read may set any name, so no name counted as undefined after it. To check \
             every name, supply it, or mock the task that gives its name."
        }
    }
}
