package language

import (
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	for code, texts := range map[Code]string{
		English: `|42|ok|Katzen|Ho ho ho!|ha ha ha|José García|Zoë Müller met François at the café|We had crème brûlée and jalapeño dip|
			My résumé is à la carte|Die Hard|Los Angeles, Las Vegas, El Paso|Ludwig van der Rohe|die die die|per diem due Friday|
			She said "je ne sais quoi" and left the room|How do you say 你好 in French?|Call Иван Петров|¯\_(ツ)_/¯|🎉🎉 shipped ❤️|
			area = 2πr, Δt = 5 μs|de ad be ef|3f2a9c1de4b5|os.Exit(1)|git commit -am wip|ls -la /var/log/den|for i in range(n): del a[i]|
			MIT license, DES cipher|de facto standard|pro bono, ad hoc, per se|en-US de-DE es-ES|Tokyo (東京) office opens Monday|soy latte|
			piña colada, jalapeño poppers|book room system|compiler handler scheduler|Dan met Ben.|Van problem.|El Niño forecast|phở recipe`,
		German:     `Habe ich Kinder?|Wo wohne ich?|Was ist mein Beruf?|Wie mag ich Kaffee?|Der Server läuft auf Port 8080.|Anna mag Katzen und Hunde.`,
		French:     `J'ai un chien.|Où est-ce que j'habite ?|Ai-je des enfants ?|Je suis allergique aux noix.|J'habite à Lyon.`,
		Spanish:    `Tengo un perro.|¿Dónde vivo?|Vivo en Madrid.|Tengo hijos?|Mi hija se llama Ana.|Soy alérgico a los cacahuetes.`,
		Portuguese: `Eu tenho um cachorro.|Onde eu moro?|Tenho filhos?|Moro em Lisboa.`,
		Italian:    `Ho due gatti.|Dove abito?|Ho figli?|Sono allergico alle arachidi.|Mi piace il caffè.|Che lavoro faccio?`,
		Dutch:      `Ik heb een hond.|Waar woon ik?|Wat is mijn beroep?`,
		Swedish:    `Jag har en hund.|Var bor jag?`,
		Danish:     `Hvad hedder min hund?|Jeg arbejder som læge.`,
		Norwegian:  `Hva heter hunden min?|Jeg liker kaffe.`,
		Finnish:    `Minulla on koira.|Missä asun?|Asun Helsingissä ja olen opettaja.`,
		Polish:     `Mam dwa koty.|Gdzie mieszkam?|Czy mam dzieci?|Mam psa.|Piję czarną kawę.`,
		Czech:      `Mám psa.|Kde bydlím?`,
		Romanian:   `Am un câine.|Unde locuiesc?`,
		Hungarian:  `Van egy kutyám.|Hol lakom?`,
		Turkish:    `Bir köpeğim var.|Nerede yaşıyorum?|Mesleğim ne?`,
		Indonesian: `Saya punya anjing.|Di mana saya tinggal?`,
		Vietnamese: `Tôi có một con chó.|Tôi sống ở đâu?`,
		Swahili:    `Nina mbwa.|Ninaishi wapi?`,
		Tagalog:    `May aso ako.|Saan ako nakatira?`,
		Russian:    `Где я живу?|Купил MacBook Pro|кошки`,
		Arabic:     `أين أسكن؟`,
		Hindi:      `मैं कहाँ रहता हूँ?`,
		Thai:       `ฉันมีแมว`,
		Korean:     `나는 어디에 살아?`,
		Japanese:   `私は猫が好きです。`,
		Chinese:    `我有孩子吗？|我用 Python 和 Docker 部署服务|猫`,
		Other:      `আমি ঢাকায় থাকি`,
	} {
		for text := range strings.SplitSeq(texts, "|") {
			for _, label := range []string{"", "user: "} {
				if got := Of(label + text); got != code {
					t.Errorf("Of(%q) = %v, want %v", label+text, got, code)
				}
			}
		}
	}
}

func TestStemsAndFunctionWords(t *testing.T) {
	if Stem(German, "katzen") != Stem(German, "katze") || Stem(English, "running") != "run" || Stem(Swahili, "mbwa") != "mbwa" {
		t.Error("a stem is wrong")
	}
	if !IsFunctionWord(German, "die") || IsFunctionWord(English, "die") || IsFunctionWord(German, "wohne") {
		t.Error("a function word is wrong")
	}
}
