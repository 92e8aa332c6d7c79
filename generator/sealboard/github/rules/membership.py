"""Who may write in a team's folder. Main decides, by numeric id; a login proves nothing."""

from sealboard.board.repository import Board
from sealboard.board.team import Member, Team, team_file
from sealboard.errors import Report, SealboardError, fault
from sealboard.github.pulls import People, User

MOST_NEW_MEMBERS = 20


def team_on_main(board: Board, name: str) -> Team | None:
    """Return a team if it has been let in."""
    let_in = name in board.team_names and (board.root / team_file(name)).is_file()
    return board.team(name) if let_in else None


def teams_of(board: Board, user: User | None) -> list[str]:
    """Return the teams that main has an account in."""
    return [team.name for team in board.teams(Report()) if user and user.id in team.ids]


def not_a_member(team: Team, user: User, *, new: bool = False) -> SealboardError:
    """Return the error for an account that is not in a team."""
    entry = f"`{{login: {user.login}, id: {user.id}}}`"
    listed = any(member.login.lower() == user.login.lower() for member in team.settings.members)
    what = f"your account is not a member of the team '{team.name}'"
    if listed:
        what += ": the login is listed, but not with your account's id"
    remedy = f"Ask a member or a maintainer to add {entry} to 'members'."
    remedy += " If yours is another team, choose a name that differs in more than case or accents."
    return fault(what, f"Add {entry} to 'members'." if new else remedy, file=team_file(team.name))


def check_one_team(board: Board, team: Team, author: User) -> None:
    """Refuse an author whom main has in another team too, and a new member whom it has in any."""
    before = team_on_main(board, team.name)
    accounts = {author.id} | (team.ids - (before.ids if before else set()))
    members = [*team.settings.members, Member.model_construct(login=author.login, id=author.id)]
    concerned = {"members": [member for member in members if member.id in accounts]}
    report = Report()
    board.check_members(Team(team.name, team.settings.model_copy(update=concerned)), report)
    report.check()


def check_new_members(before: Team | None, after: Team, author: User, people: People) -> None:
    """Refuse a new member whose login and id are not one account's, as that would mislead."""
    known = {(m.login.lower(), m.id) for m in before.settings.members} if before else set()
    known.add((author.login.lower(), author.id))
    new = [m for m in after.settings.members if (m.login.lower(), m.id) not in known]
    file, report = team_file(after.name), Report()
    if len(new) > MOST_NEW_MEMBERS:
        what = f"this adds more than {MOST_NEW_MEMBERS} members"
        raise fault(what, "Add them a few at a time.", file=file)
    for member in new:
        if (id := people.id_of(member.login)) is None:
            what, remedy = f"GitHub has no account '{member.login}'", "Check its spelling."
            report.error(what, remedy, file=file)
        elif id != member.id:
            what = f"the member '{member.login}' is not listed with that account's id"
            report.error(what, f"Write `id: {id}`.", file=file)
    report.check()
