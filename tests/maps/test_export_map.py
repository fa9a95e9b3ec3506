"""`piglet export` writes a page and a picture of any session, and a browser shows the page."""

import shutil
from pathlib import Path

import numpy as np
import park
import pytest
from cartridges import IDLE, cartridge, written
from PIL import Image, ImageColor
from playwright.sync_api import expect, sync_playwright
from screens import need

import piglet
from piglet.agent import Agent, Play
from piglet.gameboy import power_on
from piglet.maps import legend
from piglet.maps.chart import Chart, Death, Door, Scene
from piglet.maps.layout import grid
from piglet.maps.page import Account, encode_page
from piglet.maps.poster import draw_poster, draw_scene
from piglet.media.charting import as_mapped, map_picture
from piglet.milestones import Chronicle
from piglet.replay.history import History
from piglet.replay.timeline import Timeline
from piglet.verdicts.judgement import Judgement
from piglet.verdicts.picture import screen_at

DATA = Path(__file__).parents[1] / "data"
PHONE = {"width": 390, "height": 720}
TITLE = b"<i>PARK"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds a search of the park, and the page of that."""
    folder = tmp_path_factory.mktemp("private-folder")
    rom = written(park.rom(TITLE).data, folder / "park.gb")
    piglet.play(rom, piglet.Settings(seed=1), frames=16_000, out=folder / "run.piglet")
    piglet.export(piglet.open_session(folder / "run.piglet"), folder / "run.html")
    return folder


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


def opened(browser, path):
    """On a phone. It also gives every request and complaint."""
    for earlier in browser.contexts:  # Its video would go on playing.
        earlier.close()
    page, noted = browser.new_page(viewport=PHONE), []
    page.on("request", lambda request: noted.append(request.url))
    page.on("console", lambda message: noted.append(message.text))
    page.goto(path.absolute().as_uri())
    return page, [each for each in noted if not each.startswith("data:")]


def has_colour(image, colour):
    return (np.asarray(image.convert("RGB")) == ImageColor.getrgb(colour)).all(axis=2).any()


def corridor(rooms):
    """A chart of so many rooms, each with a door in its floor to the next."""
    noise = np.random.default_rng(0).integers(4, size=(rooms, 144, 160), dtype=np.uint8) * 85
    scenes = [Scene(at, Image.fromarray(each).convert("RGBA")) for at, each in enumerate(noise, 1)]
    for scene in scenes[:-1]:
        scene.path = [[(x, 60 + x * x % 17) for x in range(0, 160, 2)]]
        scene.doors = [Door(scene.number, (80, 70), scene.number + 1, (80, 70), True)]
    return Chart(scenes)


@pytest.mark.slow
def test_a_browser_plays_the_highlights_follows_a_door_and_shows_the_roms_words_as_text(
    browser, folder
):
    page, noted = opened(browser, folder / "run.html")
    assert noted == [(folder / "run.html").as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect(page.locator("h1")).to_have_text(TITLE.decode())
    expect(page.locator("#text li")).to_have_text([park.WORDS])
    assert page.locator("[onclick], h1 *, script").count() == 0
    video = page.locator("video")
    video.scroll_into_view_if_needed()
    expect(video).not_to_have_js_property("currentTime", 0)
    expect(video).to_have_js_property("videoWidth", 320)
    door = page.locator("#scene-1 a.doors").first
    target = page.locator(door.get_attribute("href"))
    door.click()
    expect(target).to_be_in_viewport()
    expect(page.locator("article:target")).to_have_count(1)


def test_a_browser_draws_the_path_until_it_is_switched_off(browser, folder):
    page, _ = opened(browser, folder / "run.html")

    def is_pink():
        page.locator("#scene-1 > div").screenshot(path="scene.png")
        red, green, blue = np.asarray(Image.open("scene.png").convert("RGB"), int).transpose(
            2, 0, 1
        )
        return ((red > blue + 40) & (blue > green + 40)).sum() > 100

    assert is_pink()
    page.get_by_label("Best run").uncheck()
    assert not is_pink()


def test_the_page_names_no_folder_and_no_file(folder):
    page = (folder / "run.html").read_text("utf-8")
    assert not any(name in page for name in (folder.name, "park.gb", "run.piglet"))


def test_a_hundred_scenes_make_a_graph_that_a_phone_can_follow(browser):
    chart = corridor(100)
    cells = grid(chart)
    assert len(set(cells.values())) == 100 and max(x for x, _ in cells.values()) < 10
    assert all(np.abs(np.subtract(cells[at], cells[at + 1])).max() == 1 for at in range(1, 100))
    account = Account(title="Maze", credit="", verdict="stuck", headline="", figures=[])
    Path("maze.html").write_bytes(encode_page(account, chart))
    page, _ = opened(browser, Path("maze.html"))
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    last = page.locator('.graph a[href="#scene-100"]')
    assert last.bounding_box()["width"] >= 40  # A finger's width.
    last.click()
    expect(page.locator("#scene-100")).to_be_in_viewport()


def test_the_picture_has_every_scene_whole_even_a_level_that_is_cut_into_rows():
    colours = ["#102030", "#405060", "#708090"]
    sizes = (4000, 128), (160, 144), (480, 640)
    pictures = map(Image.new, ["RGBA"] * 3, sizes, colours)
    chart = Chart([Scene(number, picture) for number, picture in enumerate(pictures, 1)])
    poster = draw_poster(chart, "Title", "Headline")
    counts = {colour: count for count, colour in poster.getcolors(1 << 16)}
    assert poster.width < 4000
    for colour, (width, height) in zip(colours, sizes, strict=True):
        assert 0 < 4 * width * height - counts[ImageColor.getrgb(colour)] < 1000  # Its number.


def test_the_scenery_shows_through_a_path_that_covers_everything():
    scene = Scene(1, Image.new("RGBA", (160, 144), "#000000"))
    scene.picture.paste("#ffffff", (80, 0, 160, 144))
    scene.path = [[(0, y), (159, y)] for y in range(144)]
    tangled = draw_scene(scene, 2)
    dark, light = (tangled.getpixel((x, 200)) for x in (100, 200))
    assert dark[0] > dark[1] and light[1] > dark[1] + 100
    scene.path = scene.path[::8]
    assert has_colour(draw_scene(scene, 2), legend.PATH)


def test_the_figures_count_no_fewer_scenes_and_deaths_than_the_map_shows():
    chart = corridor(3)
    chart.scene(2).deaths = [Death((5, 5), is_best=True), Death((9, 9), is_best=False)]
    judgement = Judgement(verdict="stuck", best=1, played=1, moment=1, scenes=2)
    assert as_mapped(judgement, chart).details == "3 scenes reached, and 1 death seen on the run"


def test_a_browser_goes_from_an_obstacle_to_its_letter_on_the_map(browser, folder):
    page, _ = opened(browser, folder / "run.html")
    judgement = piglet.open_session(folder / "run.piglet").judgement
    expect(page.locator(".verdict")).to_have_text(judgement.verdict)
    expect(page.locator("#stalls img")).to_have_count(len(set(judgement.stalls)))
    obstacle = page.locator("#stalls figure").last
    letter = obstacle.locator(".flag").inner_text()
    obstacle.get_by_role("link").click()
    expect(page.locator("article:target .flag", has_text=letter).first).to_be_visible()


def test_a_place_is_pictured_as_it_was_unless_it_was_still_fading_in():
    timeline, pictures = Timeline(), {}
    timeline.extend(park.TO_THE_HOUSE, [])
    with power_on(park.rom()) as machine:
        history = History(machine, timeline, 0)
        for moment, buttons in enumerate(park.TO_THE_HOUSE, 1):
            machine.tick(buttons, render=True)
            pictures[moment] = machine.picture()
        # The scenery is white until the fade is over.
        fading = max(moment for moment, each in pictures.items() if each.mean() > 240)
        assert screen_at(history, fading).mean() < 220
        assert np.array_equal(screen_at(history, 400), pictures[400])


def test_map_gives_the_picture_alone(folder, piglet_command):
    assert piglet_command("export", folder / "run.piglet", "map.png", "--map")[0] == 0
    assert has_colour(Image.open("map.png"), legend.PATH)


@pytest.mark.parametrize("agent", ["wideeyes", "random"])
def test_other_agents_sessions_have_maps(agent):
    settings = piglet.Settings(agent=agent, seed=1)
    piglet.play(written(park.rom().data), settings, frames=4000, out="run.piglet")
    piglet.export(piglet.open_session("run.piglet"), "map.png", map=True)
    assert has_colour(Image.open("map.png"), "#999999")


def test_a_play_in_memory_has_a_map_without_a_session():
    with power_on(park.rom()) as machine, Chronicle(park.rom(), facts=park.facts()) as chronicle:
        play = Play(machine, Agent(piglet.Settings(seed=1)))
        play.run(3000)
        picture = map_picture(play, chronicle)
    assert has_colour(picture, legend.PATH) and not has_colour(picture, legend.GOAL)


@pytest.mark.parametrize("name", ["version-1.piglet", "released/from-state.piglet"])
def test_released_sessions_have_maps(name):
    piglet.export(piglet.open_session(DATA / name), "map.png", map=True)
    assert Image.open("map.png").height > 2 * 128


def test_a_game_that_never_answers_has_a_page_that_says_so():
    piglet.play(written(cartridge(IDLE)), frames=300, workers=1, out="run.piglet")
    session = piglet.open_session("run.piglet")
    piglet.export(session, "run.html")
    piglet.export(session, "map.png", map=True)
    assert "nothing to map" in Path("run.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("out.mp4 --map", "--map is for a .png"),
        ("out.html --map", "--map is for a .png"),
        ("out.png --map --start 10", "--start"),
        ("out.html --as-played", "--as-played"),
        ("out.html --speed 2", "--speed"),
        ("out.html --highlights", "--highlights"),
        ("mine.html", "--overwrite"),
    ],
)
def test_bad_requests_are_refused_in_one_line_and_write_nothing(arguments, cause, folder, refusal):
    Path("mine.html").write_text("<p>My own page")
    assert cause in refusal("export", folder / "run.piglet", *arguments.split())
    assert [path.read_text() for path in Path().iterdir()] == ["<p>My own page"]
