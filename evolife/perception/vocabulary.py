"""The names that the open-vocabulary detector always looks for. A task adds its own."""

from evolife.words import same_name, words

# By the range of their longest side, in metres. Synonyms are joined by commas. Look-alikes must
# all be here, or a sofa is the best match for "bed".
BY_SIZE = {
    (0.04, 0.3): "apple; mug, cup; phone, cell phone; remote control",
    (0.08, 0.6): """basketball; book; bottle; bowl; candle; clock; kettle, teapot; laptop; plate;
        spray bottle; toaster; wine bottle""",
    (0.12, 1.0): """backpack, rucksack; cardboard box, box; coffee machine, coffee maker; desk lamp,
        table lamp; fire extinguisher; microwave, microwave oven; monitor, computer monitor; pillow,
        cushion; teddy bear; vase""",
    (0.25, 1.4): """chair; printer; side table, nightstand, bedside table; sink, washbasin; stool;
        toilet; trash can, garbage can, bin, dustbin""",
    (
        0.2,
        2.4,
    ): """house plant, plant, potted plant; mirror; painting, picture frame; television, tv;
        window""",
    (0.5, 1.6): "armchair; coffee table; oven, stove; washing machine; water cooler",
    (0.5, 3.0): """bench; bookcase, bookshelf, shelving unit, shelf; cabinet, cupboard; desk; dining
        table, table; dresser, chest of drawers; person; tv stand; whiteboard""",
    (1.0, 2.4): "floor lamp; fridge, refrigerator; locker; vending machine",
    (1.0, 3.5): """bathtub, bath; bed; door; elevator, lift; kitchen counter, counter, counter top;
        sofa, couch; stairs, staircase; wardrobe""",
}
ANY_SIZE = (0.0, 3.5)
SIZES = {
    tuple(" ".join(kind.split()).split(", ")): size
    for size, kinds in BY_SIZE.items()
    for kind in kinds.split(";")
}
# A box is no place to stop for these.
PLACES = set(
    """area bathroom bedroom corridor dock entrance exit floor garage hall hallway here image it
    item kitchen lab library lobby lounge object office one pantry photo picture place reception
    room start store study there thing this toilets""".split()
)
LONGEST_NAME = 4  # words


def is_a_thing(name: str) -> bool:
    said = words(name)
    plain = 0 < len(said) <= LONGEST_NAME and not any(map(str.isdigit, name))
    return plain and said[-1] not in PLACES


def synonyms(name: str) -> tuple[str, ...]:
    return next((kind for kind in SIZES if any(same_name(one, name) for one in kind)), (name,))
