import { Memory } from "memrt";

const m = new Memory({ url: process.argv[2] }); // or new Memory("./data"), with memrt on the PATH
await m.add([{ role: "user", content: "I am allergic to shellfish" }], { user_id: "ana" });
console.log((await m.search("what can't I eat?", { user_id: "ana" }))[0].text);
await m.deleteAll({ user_id: "ana" });
await m.close();
