from memrt import Memory

with Memory("./data") as m:  # or Memory(url=..., token=...)
    m.add([{"role": "user", "content": "I am allergic to shellfish"}], user_id="ana")
    print(m.search("what can't I eat?", user_id="ana")[0].text)  # I am allergic to shellfish
    m.delete_all(user_id="ana")
