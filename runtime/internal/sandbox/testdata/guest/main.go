//go:build wasip1

// Command guest is a plugin without the SDK. A request is a verb and an
// argument, and the verbs do what the sandbox's tests need.
package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

var (
	request, reply []byte
	notes          = map[string]int{}
	hoard          [][]byte
)

func main() {}

func init() { println("started") }

//go:wasmexport memrt_v1_buffer
func buffer(size uint32) uint32 {
	request = make([]byte, size+1)
	return address(request)
}

//go:wasmexport memrt_v1_describe
func describe(size uint32) uint64 { return serve(size) }

//go:wasmexport memrt_v1_apply
func apply(size uint32) uint64 { return serve(size) }

//go:wasmexport memrt_v1_query
func query(size uint32) uint64 { return serve(size) }

//go:wasmimport memrt_v1 log
func hostLog(address, size uint32)

func address(b []byte) uint32 { return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

func serve(size uint32) uint64 {
	verb, arg, _ := strings.Cut(string(request[:size]), " ")
	n, _ := strconv.Atoi(arg)
	reply = []byte(fmt.Sprint(verbs[verb](arg, n)))
	return uint64(address(reply))<<32 | uint64(len(reply))
}

var verbs = map[string]func(arg string, n int) any{
	"echo":  func(arg string, _ int) any { return arg },
	"note":  func(arg string, _ int) any { notes[arg]++; return notes[arg] },
	"notes": func(string, int) any { return notes },
	"now":   func(string, int) any { return time.Now().UTC().Format(time.RFC3339Nano) },
	"sleep": func(_ string, n int) any {
		start := time.Now()
		time.Sleep(time.Duration(n) * time.Hour)
		return time.Since(start).Round(time.Minute)
	},
	"random":  func(string, int) any { return rand.Text() },
	"environ": func(string, int) any { return fmt.Sprint(os.Environ(), os.Args) },
	"print": func(arg string, _ int) any {
		fmt.Println("out", arg)
		fmt.Fprintln(os.Stderr, "err", arg)
		hostLog(address([]byte(arg)), uint32(len(arg)))
		return ""
	},

	"hoard":   func(_ string, n int) any { return keep(n) },
	"scatter": func(_ string, n int) any { return scatter(n, 1) },
	"peek":    func(_ string, n int) any { return scatter(n, 0) },
	"spread":  func(arg string, _ int) any { return spread(arg) },
	"secrets": func(string, int) any { return secrets() },
	"sum":     func(string, int) any { return sum() },

	"index":      func(_ string, n int) any { return index(n) },
	"sort":       func(_ string, n int) any { return sortNumbers(n) },
	"json":       func(_ string, n int) any { return roundTrip(n) },
	"scan":       func(_ string, n int) any { return scan(n) },
	"fibonacci":  func(_ string, n int) any { return fibonacci(n) },
	"goroutines": func(_ string, n int) any { return goroutines(n) },

	"panic": func(arg string, _ int) any {
		os.Stderr.WriteString(strings.Repeat("chatter\n", 20000))
		panic(arg)
	},
	"nil":     func(string, int) any { var m map[int]int; m[0] = 1; return m },
	"exit":    func(_ string, n int) any { os.Exit(n); return nil },
	"huge":    func(_ string, n int) any { hoard = append(hoard, make([]byte, n<<20)); return nil },
	"recurse": func(string, int) any { return recurse(0) },
	"open":    func(arg string, _ int) any { _, err := os.Open(arg); return err },
	"accept":  func(string, int) any { _, _, err := syscall.Accept(3); return err },
	"spin": func(string, int) any {
		for {
		}
	},
}

func recurse(n int) int { return recurse(n+1) + 1 }

func fibonacci(n int) int {
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

func next(state *uint64) int {
	*state = *state*6364136223846793005 + 1442695040888963407
	return int(*state >> 33)
}

// keep holds on to n more MiB.
func keep(n int) int {
	for range n {
		block := make([]byte, 1<<20)
		for i := 0; i < len(block); i += 512 {
			block[i] += byte(len(hoard) + 1)
		}
		hoard = append(hoard, block)
	}
	return len(hoard)
}

// scatter reads 200 places of the hoard, and adds to every tenth.
func scatter(seed int, add byte) (total int) {
	state := uint64(seed)
	for i := range 200 {
		place := &hoard[next(&state)%len(hoard)][next(&state)%(1<<20)&^511]
		if total += int(*place); add != 0 && i%10 == 0 {
			*place += add
		}
	}
	return total
}

// spread leaves a text in the heap, in garbage, and in memory that it grows for that.
func spread(text string) int {
	notes[text]++
	hoard = append(hoard, []byte(strings.Repeat(text, 100)))
	const pageBytes = 1 << 16
	wide := make([]byte, 48*pageBytes)
	// Each text has its own places, so that none hides another's by writing over them.
	for at := 16 * int(text[len(text)/2]); at < len(wide); at += pageBytes {
		copy(wide[at:], text)
	}
	return notes[text]
}

// secrets lists every letter that lies between the bytes FF FE FD and "!?"
// anywhere in memory, in use or not. It first grows past what any spread did.
func secrets() string {
	grown := make([]byte, 7<<20)
	memory := unsafe.Slice((*byte)(unsafe.Pointer(uintptr(4096))), int(address(grown))+len(grown)-4096)
	var seen [256]bool
	for rest := memory; ; {
		at := bytes.IndexByte(rest, 0xfd)
		if at < 0 || at+3 >= len(rest) {
			break
		}
		if at >= 2 && rest[at-2] == 0xff && rest[at-1] == 0xfe && rest[at+2] == '!' && rest[at+3] == '?' {
			seen[rest[at+1]] = true
		}
		rest = rest[at+1:]
	}
	var letters []byte
	for letter, found := range seen {
		if found {
			letters = append(letters, byte(letter))
		}
	}
	return string(letters)
}

func sum() (total uint64) {
	for _, block := range hoard {
		for i := 0; i < len(block); i += 512 {
			total = total*31 + uint64(block[i])
		}
	}
	return total
}

func index(documents int) int {
	state, postings := uint64(1), map[string][]int32{}
	for document := range documents {
		var text strings.Builder
		for range 20 {
			text.WriteString("Word" + strconv.Itoa(next(&state)%(1+next(&state)%5000)) + " ")
		}
		for _, word := range strings.Fields(strings.ToLower(text.String())) {
			postings[word] = append(postings[word], int32(document))
		}
	}
	return len(postings)<<20 + len(postings["word1"])
}

func sortNumbers(n int) int {
	state, numbers := uint64(1), make([]int, n)
	for i := range numbers {
		numbers[i] = next(&state)
	}
	slices.Sort(numbers)
	return numbers[n/2]
}

func roundTrip(n int) uint64 {
	hash := fnv.New64a()
	for i := range n {
		var value any
		text, _ := json.Marshal(map[string]any{"id": i, "text": "a \"quoted\" word", "list": []float64{1.5, float64(i)}})
		_ = json.Unmarshal(text, &value)
		fmt.Fprint(hash, value)
	}
	return hash.Sum64()
}

// scan is a tight loop, where a check on every turn shows most.
func scan(rounds int) (total float32) {
	weights := make([]float32, 4096)
	for i := range weights {
		weights[i] = float32(i % 7)
	}
	for range rounds {
		for i, w := range weights {
			total += w * float32(i&3)
		}
	}
	return total
}

// goroutines unwinds and resumes functions in every way that Go can.
func goroutines(n int) (total int) {
	results := make(chan int)
	for i := range n {
		go func() {
			defer func() { results <- recover().(int) }()
			runtime.Gosched()
			panic(fibonacci(i % 15))
		}()
	}
	runtime.GC()
	for range n {
		total += <-results
	}
	return total
}
