"""Classes of graphs. By default a class's grammar is its prototypes, matched under learned edit costs."""

from patrec.classes.graphs.labelling import Labellers
from patrec.classes.graphs.learning import learn_prototypes
from patrec.classes.graphs.matcher import GraphMatcher
from patrec.classes.graphs.replacement import learn_replacements
from patrec.classes.matcher import Course, Lesson
from patrec_syntax.graphs.files import as_graph
from patrec_syntax.inference.registry import check_options, chosen_name, learner, methods

MATCHERS = (GraphMatcher,)


def learn(course: Course) -> Lesson:
    """The method is "prototypes", which "auto" means too, or one of those that `infer` has for graphs."""
    method = chosen_name(course.method, [*methods("graph"), "prototypes"], "graphs")
    by_prototypes = method in ("auto", "prototypes")
    check_options(method, course.options, () if by_prototypes else learner("graph", method).options)
    graphs = [as_graph(pattern) for pattern in course.patterns]
    labellers = Labellers({}) if course.detector is None else Labellers.fitted(course.detector, graphs)
    graphs = [labellers.applied(graph) for graph in graphs]
    return (learn_prototypes if by_prototypes else learn_replacements)(course, graphs, labellers)
