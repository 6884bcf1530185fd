"""The few sentences that tell the built-in planner something, and ask it to go nowhere."""

import re
from dataclasses import dataclass

from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.agent.results import Result
from evolife.words import LEAD_IN, QUALIFIERS, same_name, words

THE = r"(?:(?:the|an?) )?"
SUBJECT = rf"{THE}(?P<subject>.+?)"
WHERE = rf"(?P<relation>in|into|to|at|on|onto|near|by|beside|next to) {THE}(?P<value>.+?)(?: now)?"
RELATIONS = {"on": "on", "onto": "on", **dict.fromkeys(("near", "by", "beside", "next to"), "near")}
PREAMBLE = re.compile(
    r"^(?:(?P<no>no|wrong|actually)\b\W*)?(?:please )?(?:remember(?: that)?\W+)?", re.I
)
FORMS = {
    "remember_fact": [
        rf"{SUBJECT} (?:is|are)(?: now)? {WHERE}",
        rf"(?:i|we)(?:'ve| have)? (?:moved|put|left) {SUBJECT} {WHERE}",
    ],
    "correct_memory": [
        rf"{SUBJECT} (?:belongs?|goes|lives?) {WHERE}",
        rf"(?:i|we)(?: always)? keep {SUBJECT} {WHERE}",
    ],
    "set_location": [r"you(?:'re| are) (?:in|at|on) (?P<where>.+)"],
    "remember_place": [rf"(?:this is|call this(?: place| room)?) {THE}(?P<label>.+)"],
    "forget": [rf"forget(?: about)? {THE}(?P<name>.+)"],
}
REMARK = re.compile(r"[Tt]his is (?!the |my |our )[a-z ]+\W*")  # "This is urgent. Go to ..."
NO_SUBJECT = QUALIFIERS | {"it", "there", "they", "what", "where", "who", "you"}
LONGEST_SUBJECT = 5


@dataclass(frozen=True)
class Statement:
    tool: str
    arguments: dict[str, str]

    def carry_out(self, robot: Knowledge) -> Steps[Result]:
        if self.tool != "forget":
            return (yield from robot.do(self.tool, "I was told so.", **self.arguments))
        name = self.arguments["name"]
        found = yield from robot.do("recall", "What do I hold of it?", query=name[:200])
        handles = [f"P{place.id}" for place in found.places if same_name(place.label, name)]
        handles += [f"O{thing.id}" for thing in found.things if same_name(thing.label, name)]
        handles += [f"F{f.id}" for f in robot.recalled.facts if same_name(f.subject, name)]
        for handle in reversed(handles):  # a place takes the facts about it along
            result = yield from robot.do("forget", "I was asked to.", id=handle)
        if not handles and robot.recalled.elsewhere:
            return Result("I have not recognised its site, so I kept it.", "not_found")
        return result if handles else Result("I remember nothing by that name.", "not_found")


def split(text: str) -> tuple[list[Statement], str]:
    """The statements that a task starts with, and the request that follows them."""
    sentences = re.split(r"(?<=[.!?;])\s+", text.replace("\u2019", "'"))
    statements = []
    while sentences and (statement := _read(sentences[0])):
        if not (REMARK.fullmatch(sentences.pop(0)) and sentences):
            statements.append(statement)
    request = " ".join(sentences)
    if statements and (subject := statements[-1].arguments.get("subject")):
        request = re.sub(r"\b(?:it|them)\b", lambda _: f"the {subject}", request)
    return statements, request


def _read(sentence: str) -> Statement | None:
    preamble = PREAMBLE.match(sentence)
    assert preamble is not None
    said = sentence[preamble.end() :].rstrip(".!; ")
    for tool, forms in FORMS.items():
        match = next(filter(None, (re.fullmatch(form, said, re.I) for form in forms)), None)
        if not match or re.search(r"[?,]| then ", said):
            continue
        arguments = match.groupdict()
        if subject := words(arguments.get("subject", "")):
            ordered = words(said)[0] in LEAD_IN - {"the", "a", "an", "i", "we"}
            if ordered or NO_SUBJECT & set(subject) or len(subject) > LONGEST_SUBJECT:
                continue
            arguments["relation"] = RELATIONS.get(arguments["relation"].casefold(), "in")
            return Statement("correct_memory" if preamble["no"] else tool, arguments)
        return Statement(tool, arguments)
    return None
