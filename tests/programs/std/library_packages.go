// A little of many standard packages, chosen for how much they lean on the runtime and on reflection.
package main

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha3"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"io"
	"maps"
	"math/big"
	mathrand "math/rand/v2"
	"os"
	"regexp"
	"slices"
	"sort"
	"strings"
	"text/template"
	"time"
	"unique"
)

type order struct {
	ID    int            `json:"id"`
	Items map[string]int `json:"items,omitempty"`
	When  time.Time      `json:"when"`
	Next  *order         `json:"next,omitempty"`
}

func (o order) Total(scale int) int { return scale * len(o.Items) }

func main() {
	var o order
	fmt.Println(json.Unmarshal([]byte(`{"id":1,"items":{"b":2,"a":1},"when":"2020-02-29T12:00:00Z","next":{"id":2}}`), &o))
	encoded, _ := json.Marshal(o)
	fmt.Println(string(encoded), slices.Sorted(maps.Keys(maps.Clone(o.Items))))
	page := `{{range $k, $v := .Items}}{{$k | printf "%q"}}={{$v}} {{end}}{{.Total 3}} {{.When.Year}}` + "\n"
	fmt.Println(template.Must(template.New("").Parse(page)).Execute(os.Stdout, o))

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	packer.Write(bytes.Repeat(encoded, 100))
	packer.Close()
	unpacker, _ := gzip.NewReader(&packed)
	plain, err := io.ReadAll(unpacker)
	fmt.Printf("%d %v %x\n%x\n%x\n%x\n", len(plain), err, crc32.ChecksumIEEE(plain), md5.Sum(plain), sha256.Sum256(plain), sha3.Sum256(plain))

	fmt.Printf("%d %.30f\n", new(big.Int).MulRange(1, 30), new(big.Float).SetPrec(200).Sqrt(big.NewFloat(2)))
	fmt.Println(regexp.MustCompile(`(\w+)@(\w+)`).ReplaceAllString("a@b c@d", "$2@$1"))
	words := strings.Fields("pear fig banana")
	sort.Slice(words, func(i, j int) bool { return len(words[i]) < len(words[j]) })
	fmt.Println(words, mathrand.New(mathrand.NewChaCha8([32]byte{1})).IntN(1000), len(rand.Text()))
	seed := maphash.MakeSeed()
	fmt.Println(maphash.String(seed, "a") == maphash.Bytes(seed, []byte("a")), maphash.Comparable(seed, 1) == maphash.Comparable(seed, 2))
	fmt.Println(unique.Make(words[0]) == unique.Make("fig"), unique.Make(1) == unique.Make(2))
}
