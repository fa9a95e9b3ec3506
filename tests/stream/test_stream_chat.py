"""A Twitch chat, served on loopback: what is understood, who plays, and what is shown."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from cartridges import cartridge, written
from hypothesis import given
from hypothesis import strategies as st
from screens import chat_rig, eventually, health, hurried_stage, rig, running
from shows import RUN, area, edition, in_turn, showing

import piglet
from piglet.gameboy import Start, load_rom
from piglet.gameboy.buttons import LEFT, RIGHT, START, UP, A
from piglet.stream import live
from piglet.stream.ahead.campaign import Campaign
from piglet.stream.ahead.messages import Report, Task
from piglet.stream.ahead.search import Search
from piglet.stream.chat import twitch
from piglet.stream.chat.commands import Choice, Press, read_command
from piglet.stream.chat.crowd import ROUND_FRAMES, START_FRAMES, Crowd, Said, Withdrawn
from piglet.stream.director import Director, Game, Programme
from piglet.stream.shelf import Shelf

RANDOM = piglet.Settings(agent="random", seed=3)
STUCK = Report(edition=edition(run=RUN[:1400], foothold=1300), has_news=False, takes_help=True)


def say(crowd, login, text):
    crowd.hear(Said(login, login.title(), read_command(text)))


def connected_crowd(has_controls=False):
    crowd = Crowd(has_controls)
    crowd.is_connected = True
    return crowd


def a_round(crowd):
    """The buttons of the round that the votes so far decide."""
    for _ in range(ROUND_FRAMES):
        crowd.tick()
    played = []
    for _ in range(ROUND_FRAMES):
        played.append(crowd.buttons)
        crowd.tick()
    return played


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("left", Press(LEFT)), (" !Right + A ", Press(RIGHT | A)), ("tap up", Press(UP, True)),
        ("a \U000e0000", Press(A)), ("a\u034f  ", Press(A)), ("\x01ACTION up\x01", Press(UP)),
        ("@Piglet start", Press(START)), ("!2", Choice(2)), ("game 3", Choice(3)),
        ("!chat", "!chat"), ("go left", None), ("left+right", None), ("a+b+start", None),
        ("2", None), ("tap", None),
    ],
)  # fmt: skip
def test_only_a_whole_command_counts(text, command):
    assert read_command(text) == command


@given(
    st.lists(
        st.sampled_from(["a", "up", "tap", "start", "!", "+", " ", "1", "game", "\x01"])
        | st.text(max_size=2)
    )
)
def test_a_command_is_shown_in_words_that_mean_the_same(parts):
    if (command := read_command("".join(parts))) is not None:
        assert read_command(str(command)) == command


def test_one_viewer_has_one_vote_and_a_button_is_let_go_between_rounds():
    crowd = connected_crowd(True)
    for login, text in [
        *[("loud", "left")] * 9,
        ("one", "up"),
        ("one", "right+a"),
        ("two", "right a"),
    ]:
        say(crowd, login, text)
    played = a_round(crowd)
    assert (played[0], played[-1], set(a_round(crowd))) == (RIGHT | A, RIGHT, {0})


def test_start_is_limited():
    crowd, presses = connected_crowd(True), []
    for frame in range(4 * START_FRAMES):
        say(crowd, f"viewer{frame}", "start")
        before = crowd.buttons
        crowd.tick()
        presses += [frame] * (crowd.buttons == START != before)
    assert len(presses) == 4


@pytest.mark.parametrize("withdrawn", ["troll", None])
def test_a_banned_viewers_name_and_votes_go(withdrawn):
    crowd = connected_crowd()
    crowd.offer(["One", "Two"])
    crowd.ask()
    for text in "left", "!2":
        say(crowd, "troll", text)
    crowd.tick()
    assert crowd.chosen == 1
    crowd.hear(Withdrawn(withdrawn))
    assert (set(a_round(crowd)), crowd.chosen) == ({0}, 0)
    crowd.dismiss()
    assert "Troll" not in repr(crowd.card())
    crowd.thank()
    assert "Troll" not in repr(crowd.card())


@contextmanager
def reading(monkeypatch, quiet=15.0):
    monkeypatch.setattr(twitch, "QUIET_SECONDS", quiet)
    monkeypatch.setattr(twitch, "FIRST_WAIT", 0.01)
    crowd, notices = Crowd(True), []
    with (
        chat_rig.ChatServer() as server,
        twitch.Twitch("#PigLet", server.url, crowd, notices.append),
    ):
        eventually(lambda: server.joins and crowd.is_connected)
        yield server, crowd, notices


def heard(crowd, count):
    eventually(lambda: crowd.health()["commands"] >= count)
    crowd.tick()
    assert crowd.health() == {"connected": True, "commands": count}
    return crowd.card().feed


def test_it_logs_in_with_no_token_answers_pings_and_passes_over_junk(monkeypatch):
    with reading(monkeypatch) as (server, crowd, _):
        first = server.message("ann", "left", display_name="<b>\\sAnn\u202e")
        foreign = server.message("guest", "up", source_room_id="2")
        junk = (
            "",
            "@",
            ":",
            "@a=b",
            "PRIVMSG",
            "PRIVMSG #piglet",
            "\0",
            "x" * 70_000,
            "CLEARMSG #piglet",
        )
        server.send(*junk, first, first, foreign, first.replace("#piglet", "#other"), "PING :now")
        server.say("bob", "what a jump " * 40)
        server.say("bob", "!piglet")
        server.say("bob", "a \U000e0000", source_room_id="1")
        assert heard(crowd, 2) == ("bob: A", "<b> Ann?: left") and crowd.has_controls
        server.send(
            ":tmi.twitch.tv CLEARCHAT #piglet :ann", "@login=bob :tmi.twitch.tv CLEARMSG #piglet :a"
        )
        server.say("piglet", "!piglet")
        assert heard(crowd, 3) == () and not crowd.has_controls
        server.say("helper", "!chat", mod="1")
        assert heard(crowd, 4) == () and crowd.has_controls
        eventually(lambda: "PONG :now" in server.received)
    capabilities, name, join, _ = server.received
    assert (capabilities, join) == ("CAP REQ :twitch.tv/tags twitch.tv/commands", "JOIN #piglet")
    assert name.removeprefix("NICK justinfan").isdigit()


def test_it_comes_back_when_asked_to_when_cut_off_and_from_a_dead_link(monkeypatch):
    with reading(monkeypatch, quiet=0.4) as (server, crowd, notices):
        server.send(repeated := server.message("ann", "left"), ":tmi.twitch.tv RECONNECT")
        eventually(lambda: server.joins == 2)
        server.hang_up()
        eventually(lambda: server.joins == 3)
        server.is_dead = True
        eventually(lambda: any("stopped answering" in notice for notice in notices))
        assert not crowd.is_connected
        server.is_dead, joins = False, server.joins
        eventually(lambda: server.joins > joins)
        server.send(repeated, server.message("ann", "up"))
        assert heard(crowd, 2) == ("ann: up", "ann: left")


@pytest.mark.slow
def test_when_she_is_stuck_chat_plays_and_is_thanked_if_that_helps():
    with showing(crowd=(crowd := connected_crowd())) as show:
        show.until(STUCK, lambda: crowd.phase == "asked")
        before, waiting = bytes(show.ahead.route.shown), show.for_frames(STUCK, 100)
        assert before == RUN[: len(before)] == show.ahead.route.shown and len(before) >= 1300
        assert "stuck" in waiting[-1].chat.heading and "cannot find a way" in waiting[-1].line
        say(crowd, "ann", "left")
        played = show.until(STUCK, lambda: show.routes)
        (route,) = show.routes
        assert route.rstrip(b"\0") == before + bytes([LEFT]) * ROUND_FRAMES
        assert "Chat is playing" in played[-2].line and not show.ahead.is_exhausted(STUCK)
        no_further = STUCK._replace(edition=edition(run=RUN[::-1][:1500], kind="helped"))
        assert "Thank" not in repr(in_turn(show.to_depth(no_further, 1400), "chat"))
        further = STUCK._replace(edition=edition(area(2, 1600), run=RUN[::-1], kind="helped"))
        card = show.to_depth(further, 1610)[-1].chat
    assert (card.heading, card.text) == ("Thank you, chat!", "Ann got her further.")


def test_if_nobody_answers_the_turn_ends_as_it_would_have():
    with showing(crowd=connected_crowd()) as show:
        scenes = show.until(STUCK, lambda: show.ahead.is_exhausted(STUCK))
    assert not show.routes and any(scene.chat.is_calling for scene in scenes)


@pytest.mark.slow
def test_what_chat_played_goes_into_the_campaign_though_the_turn_ends_at_once():
    rom, campaign = load_rom(written()), Campaign(Path("c"), 99, None)
    search = Search(Task(rom, piglet.Settings(), Start(), campaign), print)
    try:
        eventually(lambda: search.latest().takes_help)
        search.help(RUN * 20)
    finally:
        search.close()
    session = piglet.open_session(campaign.path(rom))
    assert RUN[200:] in session.timeline.buttons
    assert session.timeline.inputs(len(session.timeline)) == RUN * 20
    piglet.verify(session)


def stream(seconds, crowd, react, games, **choices):
    stage, scenes = hurried_stage(seconds, react, crowd)
    Director(stage, Programme(games=games, shelf=Shelf(Path("kept")), **choices), None, print).run()
    return scenes, [piglet.open_session(path) for path in sorted(Path("kept").iterdir())]


def test_a_live_play_asks_for_help_too(monkeypatch):
    monkeypatch.setattr(live, "STUCK_FRAMES", 100)
    crowd = connected_crowd()
    games = [Game(str(written()), RANDOM)]
    _, (session,) = stream(4, crowd, lambda scene: say(crowd, "ann", "up+left"), games, ahead=False)
    assert set(session.timeline.buttons[120:]) == {UP | LEFT} != set(session.timeline.buttons[:100])


def test_viewers_choose_the_next_game():
    crowd = connected_crowd()
    games = [Game(str(written(cartridge(title=t), t.decode())), RANDOM) for t in (b"A", b"B", b"C")]

    def react(scene):
        if scene.number == 5:
            say(crowd, "ann", "!2")

    scenes, _ = stream(2.5, crowd, react, games, ahead=False, each=1)
    assert in_turn(scenes, "title") == ["A", "C", "B"]
    assert scenes[10].chat.text == "Vote for the next game: !1 B (0), !2 C (1)"


@pytest.mark.slow
def test_the_command_gives_chat_the_controls_and_records_what_it_plays():
    port = rig.free_port()
    with chat_rig.ChatServer() as server:
        chat = "--chat", "piglet", "--chat-server", server.url, "--chat-plays"
        with running("stream", written(), "--port", port, "--sessions", "kept", *chat) as process:
            eventually(lambda: health(port).get("chat", {}).get("connected"))
            server.flood(500)
            eventually(lambda: health(port)["chat"]["commands"] > 1000)
            process.terminate()
            assert process.wait(60) == 0
    (session,) = map(piglet.open_session, Path("kept").iterdir())
    assert len(set(session.timeline.buttons)) > 1 and not session.timeline.jump_count
    piglet.verify(session)
