"""A GB Studio game in its author's terms: scenes, dialogue, scripts and variables."""

import numpy as np
from PIL import Image

from piglet.check.detection.code import rom_location
from piglet.check.detection.naming import Names
from piglet.check.report.results import Content, Dialogue, Scene, SceneStatus, Setting
from piglet.game import studio_scenes, studio_scripts
from piglet.game.studio import Variables, far_offset
from piglet.game.text import script_of
from piglet.gameboy import Machine
from piglet.gameboy.machine import Bytes
from piglet.gameboy.trace import DATA_MARK_BYTES
from piglet.goals import Symbol
from piglet.pictures.style import encode_png

_VARIABLE_PREFIX = "VAR_"


class Studio:
    def __init__(self, data: bytes, engine: Variables, symbols: dict[str, Symbol]) -> None:
        self.engine, self._data, self._names = engine, data, Names(symbols)
        self._labels = labels = dict(self._names.labels(len(data)))
        # Each scene's name, by the value of the model's `scene`.
        self.scenes = {
            scene: labels.get(offset) or "scene_{:02X}_{:04X}".format(*rom_location(offset))
            for scene in studio_scenes.all_scenes(data)
            for offset in [far_offset(scene)]
        }
        self.doors = studio_scenes.doors(data)
        self._variables = {
            name: symbol.address
            for name, symbol in symbols.items()
            if name.startswith(_VARIABLE_PREFIX) and symbol.is_word
        }

    def is_named(self, scene: int) -> bool:
        return far_offset(scene) in self._labels

    def scene_at(self, machine: Machine) -> int | None:
        scene = studio_scripts.present_scene(machine, self.engine)
        return scene if scene in self.scenes else None

    def name_at(self, machine: Machine) -> str | None:
        return self.scenes.get(self.scene_at(machine) or 0)

    def setting(self, machine: Machine) -> Setting:
        memory = machine.view()
        script = studio_scripts.running_script(machine, self.engine)
        values = {
            name: int.from_bytes(memory[address : address + 2], "little", signed=True)
            for name, address in self._variables.items()
        }
        return Setting(
            scene=self.name_at(machine),
            script=None if script is None else self._names.place(rom_location(script)),
            variables={name: value for name, value in values.items() if value},
        )

    def content(self, coverage: Bytes, reached: set[int], entered: set[int]) -> Content:
        """`coverage` is that of play, as an outcome has it."""
        return Content(self._list_scenes(reached, entered), self._dialogue(coverage))

    def _list_scenes(self, reached: set[int], entered: set[int]) -> list[Scene]:
        doors, listed = self.doors, []
        for scene, name in self.scenes.items():
            status: SceneStatus = "entered" if scene in entered else "untested"
            status = "reached" if scene in reached else status if scene in doors else "orphaned"
            pixels = studio_scenes.draw_background(self._data, scene)
            picture = None if pixels is None else encode_png(Image.fromarray(pixels))
            listed.append(Scene(name, status, picture))
        return listed

    def _dialogue(self, coverage: Bytes) -> Dialogue:
        """A line that the game has in several places was shown if any of them was."""
        read = np.unpackbits(coverage[1])
        blocks = tuple(np.flatnonzero(read[::DATA_MARK_BYTES]).tolist())
        shown = {words for _, words in script_of(self._data).shown([blocks])}
        lines = dict.fromkeys(line.words for line in studio_scripts.dialogue(self._data))
        return Dialogue(len(lines), [words for words in lines if words not in shown])
