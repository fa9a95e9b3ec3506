"""Gives goals and rules the game's own symbols, and the model's names where those are lacking."""

from pathlib import Path

from piglet import goals
from piglet.errors import PigletError
from piglet.game import Facts, facts_for
from piglet.game.facts import NAMES
from piglet.gameboy import Rom, Start
from piglet.inspection.study import Study
from piglet.settings import Settings


class Names:
    """Parses expressions for one game. It inspects the game only if one names an unknown fact."""

    def __init__(
        self,
        rom: Rom,
        *,
        symbols: Path | None = None,
        facts: Path | None = None,
        start: Start | None = None,
        lead_in: bytes = b"",
        engine_readers: bool = True,
    ) -> None:
        # These begin as the user's facts, and gain hers if a name makes her inspect the game.
        self.facts: Facts = facts_for(rom, facts, symbols)
        self._rom, self._symbols = rom, symbols
        self._start, self._lead_in = start or Start(), lead_in
        # The seed is fixed, so that a name means what `piglet inspect` shows for it.
        self._settings = Settings(engine_readers=engine_readers)
        self._has_inspected = False

    def parse(self, text: str) -> goals.Expression:
        """The result's `text` has addresses alone, so that it needs no file and no inspection."""
        symbols = goals.symbols_for(self._rom.path, self._symbols)
        # Parsing with stand-ins first refuses a mistake before seconds are spent on an inspection.
        goals.parse(text, symbols, dict.fromkeys(NAMES, "[$C000]"))
        wanted = [name for name in NAMES if name in goals.names_in(text) - symbols.keys()]
        return goals.parse(text, symbols, {name: self._meaning(name) for name in wanted})

    def in_settings(self, settings: Settings) -> Settings:
        """With the names in `goal` and `avoid` replaced."""
        texts = {key: getattr(settings, key) for key in ("goal", "avoid")}
        given = {key: self.parse(text).text for key, text in texts.items() if text is not None}
        return settings.updated(given)

    def seek(self, *names: str) -> None:
        """Inspects the game, unless each of these facts is known or is said to be absent."""
        facts = self.facts
        is_wanted = any(getattr(facts, name) is None and name not in facts.absent for name in names)
        if is_wanted and not self._has_inspected:
            self.facts = Study(self._rom, self._start, self._lead_in, self._settings, facts).facts()
            self._has_inspected = True

    def _meaning(self, name: str) -> str:
        self.seek(name)
        if fact := self.facts.named()[name]:
            return fact.expression
        raise PigletError(
            f"{name} is unknown in {self._rom.title}; write its address in its place, or put it in "
            "a facts file, which piglet inspect --out begins"
        )
