"""What a card says of the knowledge-graph conceptor."""

from typing import Literal

from commonwhy.pipeline.cards import Settings


class GraphSettings(Settings):
    """A conceptor that ranks a statement's neighbours in ConceptNet."""

    stage: Literal["conceptor"] = "conceptor"
    kind: str = "graph"
    # The graph that it was trained on. The card's base revision is that graph's hash.
    graph_edges: int
    # Whether its features are measured against the statement's other candidates.
    standardised: bool = False
    # The relations that it has not learnt, whose edges it leaves out of any graph.
    left_out: tuple[str, ...] = ()
