// The standard library's own assembly, at lengths on both sides of its blocks.
package main

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
)

func main() {
	block, _ := aes.NewCipher(make([]byte, 32))
	sealer, _ := cipher.NewGCM(block)
	random := rand.NewChaCha8([32]byte{1})
	for _, length := range []int{0, 15, 64, 129, 5000} {
		message := make([]byte, length)
		random.Read(message)
		sealed := sealer.Seal(nil, make([]byte, 12), message, nil)
		opened, err := sealer.Open(nil, make([]byte, 12), sealed, nil)
		fmt.Printf("%.4x %.4x %.4x %.4x %x %x %v %v\n", sha1.Sum(sealed), sha256.Sum256(sealed),
			sha512.Sum512(sealed), sha3.Sum256(sealed), crc32.ChecksumIEEE(sealed),
			crc32.Checksum(sealed, crc32.MakeTable(crc32.Castagnoli)), bytes.Equal(opened, message), err)
	}
}
