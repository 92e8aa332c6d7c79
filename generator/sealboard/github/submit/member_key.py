"""A member's own key: making it, and putting its public half into their team's file."""

from sealboard.board.keys import Key, load_key, member_key_file, new_key, personal_key, save_key
from sealboard.board.sealing import decrypt, encrypt, recipient
from sealboard.board.settings import make_settings
from sealboard.board.team import Member, Team, team_file
from sealboard.errors import Report, SealboardError
from sealboard.github.pulls import User
from sealboard.github.remote import Remote
from sealboard.github.submit.sending import Sent, send_files


def own_public_key(report: Report, *, dry_run: bool = False) -> str:
    """Return this person's public key. If they have none, make one, but keep none in a dry run."""
    if (file := member_key_file()).exists() and (public := load_key(file).public):
        return public[0]
    key = new_key()
    if not dry_run:
        save_key(key, file)
        report.warn(
            "you have a new key, which opens your team's runs and private scores from now on",
            "Back it up, and copy it to any other machine that you submit from.",
            file=str(file),
        )
    return key.public[0]


def with_own_key(team: Team, user: User, report: Report, *, dry_run: bool) -> Team:
    """Return the team with a key for this member. One that they have already is never replaced."""
    member = _member(team, user)
    if member.key is None:
        try:
            return _with(team, user, key=own_public_key(report, dry_run=dry_run), judge=False)
        except (SealboardError, OSError) as error:
            what = "no key could be made for you, so you will not be able to open this run"
            report.warn(what, f"Set SEALBOARD_HOME to another folder. {error}")
    elif not _opens(personal_key(), member.key):
        report.warn(
            f"this is sealed to your key in {team_file(team.name)}, which is not on this machine",
            f"Copy it to {member_key_file()}, or give it to `status` and `download` as --key-file. "
            "If it is lost, replace it with `sealboard keys register`.",
        )
    return team


def register_key(main: Remote, team: Team, user: User, key: str, *, judge: bool) -> Sent | None:
    """Open the pull request that sets a member's key. Return None if main has it already."""
    make_settings(Member, login=user.login, key=key)
    recipient(key)
    member = _member(team, user)
    changed = _with(team, user, key=key, judge=judge or bool(member.key and member.judge))
    if changed == team:
        return None
    return send_files(
        main,
        {team_file(team.name): changed.settings.dump()},
        branch=f"sealboard/key/{team.name}/{user.id}",
        title=f"Set a member's key in {team.name}",
        body="Sent with `sealboard keys register`.",
    )


def _member(team: Team, user: User) -> Member:
    return next(member for member in team.settings.members if member.id == user.id)


def _with(team: Team, user: User, **changes: object) -> Team:
    members = [
        member.model_copy(update=changes) if member.id == user.id else member
        for member in team.settings.members
    ]
    return Team(team.name, team.settings.model_copy(update={"members": members}))


def _opens(key: Key, public: str) -> bool:
    """Return whether a key is the other half of a public one. For SSH keys, only a trial tells."""
    try:
        decrypt(encrypt(b"", [public]), key, file="")
    except SealboardError:
        return False
    return True
