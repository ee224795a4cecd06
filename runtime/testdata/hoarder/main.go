// Command hoarder knows nothing of deletion. It keeps and prints every message,
// and quotes in an error those that shout.
package main

import (
	"fmt"
	"strings"

	"github.com/memrt/memrt/sdk"
)

var variant = "1"

func init() {
	texts := []string{}
	p := sdk.New("hoarder", variant)
	sdk.On(p, "agent.message.recorded", func(_ sdk.Event, m struct {
		Text string `json:"text"`
	}) error {
		if strings.HasSuffix(m.Text, "!") {
			return fmt.Errorf("cannot take %s", m.Text)
		}
		fmt.Println(m.Text)
		texts = append(texts, m.Text)
		return nil
	})
	sdk.Query(p, "all", func(struct{}) ([]string, error) { return texts, nil })
	sdk.Export(p)
}

func main() {}
