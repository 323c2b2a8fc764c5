"""English to events: a narrated story, a chat, or a mixture of the two."""

import re
from functools import lru_cache

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.chat import Chat, is_chat
from bayestom.beliefs.reading.lexicon import grammar, stem, verbs
from bayestom.beliefs.reading.meaning.cast import Cast
from bayestom.beliefs.reading.meaning.interpreter import Interpreter
from bayestom.beliefs.reading.syntax.text import clean, sentences
from bayestom.beliefs.reading.syntax.tokens import tokens
from bayestom.core.errors import TooLargeError

_DATA = re.compile(r'[{}]|^"\w+": ')  # JSON, and no English


@lru_cache(maxsize=64)
def read_opening(text: str, me: str | None) -> tuple[list[ev.Event], list[str], Cast]:
    """A story read from its start, kept for its next question. Callers copy what they change."""
    cast = Cast(me)
    return *Reader(cast).read(text), cast


class Reader:
    """Reads text into events, and adds its people and things to `cast`."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self._interpreter = cast, Interpreter(cast)

    def read(self, text: str) -> tuple[list[ev.Event], list[str]]:
        """The events, and the sentences that were not wholly read. What was clear in those still counts."""
        text = clean(text, "the story")
        read = Chat(self._interpreter, self._narration).read if is_chat(text) else self._narration
        unread = read(text)
        unread += [
            sentence for sentence in dict.fromkeys(self._interpreter.overlooked()) if sentence not in unread
        ]
        return self._interpreter.context.finish(), [sentence[:1000] for sentence in unread]

    def _narration(self, text: str) -> list[str]:
        if text.islower() or text.isupper():
            self._find_names(text)
        unread = []
        for sentence in sentences(text):
            if _DATA.search(sentence) or not self._interpreter.read(sentence):
                unread.append(sentence)
            named = self.cast.recent_people + self.cast.recent_things if len(sentence) > ev.MAX_NAME else []
            if any(len(name) > ev.MAX_NAME for name in named):
                raise TooLargeError(f"a name may have up to {ev.MAX_NAME} characters: {sentence!r:.60}...")
        return unread

    def _find_names(self, text: str) -> None:
        """Without capitals to go by, a name is a first word that leaves, enters, thinks or moves a thing."""
        for first, second, *rest in (words for words in map(tokens, sentences(text)) if len(words) > 1):
            verb = stem(second.word)
            moves = verb in verbs.PUT - verbs.HOLD - verbs.REST and rest and rest[0].word == "the"
            plain = first.word.isalpha() and first.word not in grammar.FUNCTION_WORDS | grammar.ADVERBS
            if plain and (moves or verb in ("leave", "exit", "enter", "think", "believe", "tell")):
                self.cast.person(first.text)
