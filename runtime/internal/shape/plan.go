package shape

// TitlePlan is the title of a step that sets the agent's list of things to do. Its
// facts are the items that are still open.
const TitlePlan = "Update the plan"

const maxPlanItems = 12

// planItems returns the list that a call sets, and whether it sets one.
func planItems(input any) ([]any, bool) {
	object, _ := input.(map[string]any)
	if items, ok := object["todos"].([]any); ok {
		return items, true
	}
	items, ok := object["plan"].([]any)
	return items, ok
}

// ofPlan leaves the items out of the text: a plan is sent whole at each change, and
// says nothing of what came of it.
func ofPlan(items []any) Shape {
	s := Shape{Type: TypeTool, Importance: 1, Title: TitlePlan, Text: TitlePlan, Concepts: concepts(TitlePlan), Facts: []string{}, Files: []string{}}
	for _, item := range items {
		task, status := member(item, "content", "step", "description"), member(item, "status")
		if task != "" && status != "completed" && status != "cancelled" && len(s.Facts) < maxPlanItems {
			s.Facts = append(s.Facts, clip(task, factBytes))
		}
	}
	return s
}
