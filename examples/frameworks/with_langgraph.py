"""A LangGraph agent that saves in one run and finds it in the next. Needs `langchain` too."""

from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from memstrata import Memstrata
from memstrata.integrations.langgraph import MemstrataStore


@tool
def save(topic: str, text: str, runtime: ToolRuntime[str]) -> str:
    """Keep something about the user."""
    runtime.store.put(("memories", runtime.context), topic, {"text": text})
    return "Saved."


@tool
def recall(query: str, runtime: ToolRuntime[str]) -> str:
    """Find what is known about the user."""
    items = runtime.store.search(("memories", runtime.context), query=query, limit=3)
    return "\n".join(item.value["text"] for item in items)


class Scripted(GenericFakeChatModel):
    """Stands in for your model, so that this runs with no API key."""

    def bind_tools(self, tools, **options):
        return self


def calling(name, **arguments):
    return AIMessage("", tool_calls=[{"id": name, "name": name, "args": arguments}])


script = [calling("save", topic="home", text="I moved to Lisbon."), "Noted."]
script += [calling("recall", query="Where do I live?"), "There."]
store = MemstrataStore(Memstrata("example"), users=("memories", "{user}"))
agent = create_agent(Scripted(messages=iter(script)), [save, recall], store=store)

agent.invoke({"messages": [("user", "I moved to Lisbon.")]}, context="ana")
state = agent.invoke({"messages": [("user", "Where do I live?")]}, context="ana")
print(state["messages"][-2].content)
