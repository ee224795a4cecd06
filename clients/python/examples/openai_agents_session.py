"""An agent whose conversations last, and can be searched from any other. Set OPENAI_API_KEY to run it."""

import asyncio

from agents import Agent, Runner

from memrt import AsyncMemory
from memrt.openai_agents import MemrtSession


async def main(agent: Agent) -> None:
    async with AsyncMemory("./data") as m:
        session = MemrtSession("chat-1", m, user_id="ana")
        await Runner.run(agent, "I am allergic to shellfish", session=session)
        print((await Runner.run(agent, "Suggest a starter", session=session)).final_output)
        print((await m.search("shellfish allergy", user_id="ana"))[0].text)


if __name__ == "__main__":
    asyncio.run(main(Agent(name="Cook", instructions="Answer in one sentence.")))
