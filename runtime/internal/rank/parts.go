package rank

// Feature is one feature of a candidate.
type Feature struct {
	Value float64 `json:"value"`
	// Part is the value times its weight, in points. The sum of the parts gives the order.
	Part float64 `json:"part"`
	// Signal is what it goes by, with others: words, meaning, overall match, conversation,
	// speaker, date, kind of text, links, reranker or other searches.
	Signal string `json:"signal"`
	// Description says what holds of the candidate. It and Signal are for people to read.
	Description string `json:"description"`
}

type wording struct{ signal, description string }

const (
	ofWords        = "words"
	ofConversation = "conversation"
	ofSpeaker      = "speaker"
	ofDate         = "date"
	ofKind         = "kind of text"
)

var wordings = [features]wording{
	keywords:     {ofWords, "The search by keywords finds it"},
	wordsAround:  {ofWords, "It has words of the question, and rare ones count more"},
	newWords:     {ofWords, "It brings up words of the question itself"},
	phrase:       {ofWords, "Words stand together as in the question"},
	meaning:      {"meaning", "It is close to the question in meaning"},
	thread:       {"overall match", "Its match, averaged over the searches"},
	answer:       {ofConversation, "It follows a question that matches"},
	twoBefore:    {ofConversation, "The turn before the previous one matches"},
	next:         {ofConversation, "The next turn matches"},
	exchange:     {ofConversation, "The other half of its exchange with the assistant matches"},
	opening:      {ofConversation, "It opens a conversation, as news often does"},
	otherSpeaker: {ofSpeaker, "It was not said by the person whom the question names"},
	otherSide:    {ofSpeaker, "It is from the side of the chat that is not asked about"},
	tellsTime:    {ofDate, "It names a time, and the question asks when"},
	inPeriod:     {ofDate, "It is from the time that the question names"},
	nearPeriod:   {ofDate, "It is from the time named, or the week after"},
	askedTime:    {ofDate, "The question is above all about its time"},
	inEffect:     {ofDate, "It is moved ahead of a value that does not hold at the time asked about"},
	asks:         {ofKind, "Some of it asks rather than tells"},
	onlyAsks:     {ofKind, "It is only a question"},
	routine:      {ofKind, "It is a routine step of an agent's work"},
	landmark:     {ofKind, "It is only the name of a file or a concept"},
	links:        {"links", "The graph links it to a good match"},
	reranked:     {"reranker", "The reranker puts it above the worst text that it read"},
	otherArms:    {"other searches", "A plugin's own search finds it"},
}

// Features returns those that a candidate has, by name. A speaker or a time that the
// question names is there even if it gives no points, since it sets candidates apart.
func (p *Pool) Features(c *Candidate) map[string]Feature {
	named := map[string]Feature{}
	for f, value := range c.values {
		if w := c.wording(feature(f)); value != 0 {
			named[featureNames[f]] = Feature{value, value * p.weights[f], w.signal, w.description}
		}
	}
	if len(p.Question.Speakers) > 0 && c.Speaker != 0 && c.values[otherSpeaker] == 0 && !p.Question.namesOtherThan(c.Speaker) {
		named[featureNames[otherSpeaker]] = Feature{Signal: ofSpeaker, Description: "It was said by the person whom the question names; others lose points"}
	}
	if len(p.Question.Periods) > 0 && c.values[inPeriod] == 0 && !p.Question.inPeriod(c.Timestamp) {
		named[featureNames[inPeriod]] = Feature{Signal: ofDate, Description: "It is not from the time that the question names; others gain points"}
	}
	return named
}

// wording fits a feature's words to the candidate, since some look past it in a conversation.
func (c *Candidate) wording(f feature) wording {
	switch {
	case f == thread && c.kind == session:
		return wording{ofConversation, "Its session has a good match"}
	case f == thread && c.kind == betweenPeople:
		return wording{ofConversation, "Its conversation has a good match"}
	case f == wordsAround && c.kind == betweenPeople:
		return wording{ofWords, "It or the turns around it have words of the question"}
	case f == newWords && c.kind == betweenPeople:
		return wording{ofWords, "It is the first in its conversation to use a word of the question"}
	}
	return wordings[f]
}
