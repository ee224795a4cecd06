package event

// The event types of authority and approval.
const (
	// TypeLessonProposed is a candidate lesson. Any writer may propose one.
	TypeLessonProposed = "agent.lesson.proposed"
	// TypeAuthoritySet is a tenant's policy for one domain. Only the runtime writes it.
	TypeAuthoritySet = "memrt.authority.set"
)

// RecordsEntity is the entity of approved decisions and procedures, each under
// its name as the key. Only an approval writes to it.
const RecordsEntity = "memrt:records"

// LessonProposed is something that an agent believes it has learnt.
type LessonProposed struct {
	Text     string     `json:"text"`
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Evidence is an event of the same tenant, or else a version of an outside source.
type Evidence struct {
	EventID string `json:"event_id,omitempty"`
	// Reference is such as a URL or a path. memrt never follows it.
	Reference string `json:"reference,omitempty"`
	Version   string `json:"version,omitempty"`
}

// AuthoritySet replaces the policy of a domain. With no sources it removes it.
type AuthoritySet struct {
	Format  int      `json:"format"`
	Domain  string   `json:"domain"`
	Sources []string `json:"sources"`
	// Keys are the facts' keys that the domain covers: exact, or prefixes followed by "*".
	Keys []string `json:"keys"`
}

// EventType returns [TypeLessonProposed].
func (LessonProposed) EventType() string { return TypeLessonProposed }

// EventType returns [TypeAuthoritySet].
func (AuthoritySet) EventType() string { return TypeAuthoritySet }
