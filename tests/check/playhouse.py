"""Games for the engine in playhouse.c, with symbol files as GB Studio writes them."""

import struct
from pathlib import Path
from random import Random

from programs_in_c import built, studio_table

from piglet.gameboy.buttons import RIGHT

ROOMS = [f"scene_{number}" for number in range(1, 6)]
FAREWELL = "Thanks for playing"
RUMOUR = "Nobody has been in the <b>attic</b> for years."
WALK_EAST = bytes(100) + bytes([RIGHT]) * 600

_BANK, _ILLEGAL_OPCODE = 0x4000, 0x3FFF
_FIELDS = {"init": 23, "east": 29, "south": 32}
_PIXEL = 16
CRASH = struct.pack(">BH", 0x2D, _ILLEGAL_OPCODE)


def assign(index, value):
    return struct.pack(">Bhh", 0x14, value, index)


def say(words):
    return b"\x40\0" + words.encode() + b"\0"


def go_to(scene, x=8, y=8):
    """A name in a script stands for a far pointer to that label."""
    placing = assign(-4, 0) + assign(-3, x * _PIXEL) + assign(-2, y * _PIXEL) + b"\x35\xff\xfc"
    return [placing + b"\x27\x03\x02", scene]


def story(**scripts):
    """Five rooms in a row lead to the ending. `scene_2_south` gives that edge a script.

    The door to the attic lies in a script that never runs, and nothing leads to the shed.
    """
    scenes = {name: {} for name in (*ROOMS, "scene_end", "scene_attic", "scene_shed")}
    for room, following in zip(ROOMS, [*ROOMS[1:], "scene_end"], strict=True):
        scenes[room]["east"] = go_to(following)
    scenes["scene_1"]["init"] = [say("Welcome to the playhouse.")]
    scenes["scene_end"]["init"] = [b"\x18" * 30 + say(FAREWELL) + b"\x18" * 8, "wait for ever"]
    scenes["scene_shed"]["init"] = [say(RUMOUR), *go_to("scene_attic", 24, 40)]
    for name, script in scripts.items():
        scene, _, edge = name.rpartition("_")
        scenes[scene][edge] = script
    return scenes


def playhouse(scenes, *, loading_frames=10, padding=0):
    """Writes the ROM. With other `padding`, everything lies elsewhere, as in another build."""
    places = {}
    for _ in range(2):  # The first pass finds the labels' places.
        bank, places = _link(scenes, places, padding)
    rules = struct.pack("<BH", loading_frames, places["scene_1"])
    source = Path(__file__).with_name("playhouse.c")
    data = bytearray(built(source, b"PLAYHOUSE", rules=rules, table=studio_table()).data)
    data[_ILLEGAL_OPCODE], data[_BANK:] = 0xFC, bank.ljust(_BANK, b"\0")
    rom = Path("game.gb")
    rom.write_bytes(data)
    symbols = [f"DEF _{name} 0x1{address:04X}\n" for name, address in places.items()]
    for name, address in places.items():  # The debugger has labels of its own for events.
        symbols.append(f"DEF GBVM${name}$1$script 0x1{address + 1:04X}\n")
    rom.with_suffix(".noi").write_text("".join(symbols) + "DEF _script_memory 0xD000\n")
    Path("globals.i").write_text("VAR_KEYS = 0\nVAR_COINS = 1\nMAX_GLOBAL_VARS = 2\n")
    return rom


def tile_map(name):
    return bytes(Random(name).choices(range(2, 15), k=20 * 18))


def _link(scenes, known, padding):
    bank, places = bytearray(padding), {}

    def far(name):
        return struct.pack("<BH", 1, known.get(name, 0))

    def add(name, *parts):
        places[name] = _BANK + len(bank)
        for part in parts:
            if part == "wait for ever":
                bank.extend(struct.pack(">BBH", 0x18, 0x09, _BANK + len(bank)))
            else:
                bank.extend(far(part) if isinstance(part, str) else part)

    # Each row of tile N has N's bits in its low plane, so that a picture tells the tiles apart.
    add("tiles", b"\x0f\0", *(bytes([tile, 0xFF * (tile == 1)]) * 8 for tile in range(15)))
    for name, scripts in scenes.items():
        add(f"map_{name}", tile_map(name))
        add(f"bg_{name}", b"\x14\x12", "tiles", bytes(3), f"map_{name}", bytes(3))
        record = bytearray(b"\x14\x12".ljust(48, b"\0"))
        record[11:14] = far(f"bg_{name}")
        for edge, script in scripts.items():
            add(f"{name}_{edge}", *script, bytes(9))
            record[_FIELDS[edge] : _FIELDS[edge] + 3] = far(f"{name}_{edge}")
        add(name, bytes(record))
    return bytes(bank), places
