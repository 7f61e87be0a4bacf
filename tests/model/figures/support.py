from xml.etree import ElementTree

import distbn

ASIA = distbn.load("asia")
GROUPS = {"Exposures": ["asia", "smoke"], "Diseases": ["tub", "lung"], "Findings": ["xray", "dysp"]}


class Svg:
    """What a reader sees in an exported figure."""

    def __init__(self, path):
        self.root = ElementTree.parse(path).getroot()
        self.nodes = {each.findtext("{*}title"): each for each in self._all("node")}
        self.texts = {name: words(each) for name, each in self.nodes.items()}
        self.arcs = {
            tuple(each.findtext("{*}title").split("->")): each for each in self._all("edge")
        }
        self.legend = [text for each in self._all("node legend") if (text := words(each))]
        self.samples = self._all("edge legend")
        self.size = [float(self.root.get(side).removesuffix("pt")) for side in ("width", "height")]
        self.zoom = float(self._all("graph")[0].get("transform").split()[0].removeprefix("scale("))

    def place(self, name):
        return [float(self.nodes[name].find("{*}text").get(axis)) for axis in "xy"]

    def fill(self, name):
        return self.nodes[name][1].get("fill")

    def _all(self, kind):
        return self.root.findall(f".//{{*}}g[@class='{kind}']")


def words(element):
    return " ".join(text.text.strip() for text in element.findall("{*}text"))


def line(arc):
    """How it looks without its colour: strands, width, dashes, and whether the head is hollow."""
    strands = [each for each in arc.findall("{*}path") if each.get("stroke") != "none"]
    head = arc.find("{*}polygon")
    width, dashes = float(strands[0].get("stroke-width", 1)), strands[0].get("stroke-dasharray")
    return len(strands), width, dashes, head is not None and head.get("fill") == "none"


def drawn(graph, folder, **options):
    graph.export(folder / "figure.svg", overwrite=True, **options)
    return Svg(folder / "figure.svg")
