package words

import _ "embed"

// stopWords are the function words of English. Those that double as names,
// such as "may", "will" and "us", are left out. Contractions have lost their
// apostrophe by the time they are looked up.
//
//go:embed stop_words.txt
var stopWords string

// irregularForms lists a word, then its forms. A form that is as often a word
// of its own, such as "left", "bit" or "rose", is left out.
const irregularForms = `
become became, begin began begun, break broke broken, bring brought, build built, buy bought,
catch caught, choose chose chosen, come came, deal dealt, dig dug, draw drew drawn, drink drank,
drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found,
fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
know knew known, lead led, learn learnt, lend lent, lose lost, make made, mean meant, meet met,
pay paid, rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, run ran, say said,
see saw seen, seek sought, sell sold, send sent, shake shook shaken, show shown, sing sang sung,
sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam,
take took taken, teach taught, tell told, think thought, throw threw thrown,
understand understood, wake woke woken, wear wore worn, win won, write wrote written,
child children, foot feet, index indices, man men, mouse mice, tooth teeth, wife wives, woman women`
