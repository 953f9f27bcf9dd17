"""A pydantic-ai agent that remembers each user from one run to the next."""

from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel

from memstrata import Memstrata
from memstrata.integrations.pydantic_ai import MemstrataMemory


def echo(messages, info):
    """Stands in for your model, so that this runs with no API key. It repeats what it is given."""
    given = messages[-1].parts
    return ModelResponse([TextPart(given[0].content if len(given) > 1 else "Noted.")])


m = Memstrata("example")
memory = MemstrataMemory(lambda ctx: m.user(ctx.deps))
agent = Agent(FunctionModel(echo), deps_type=str, capabilities=[memory])

agent.run_sync("I moved to Lisbon.", deps="ana")
print(agent.run_sync("Where do I live?", deps="ana").output)
