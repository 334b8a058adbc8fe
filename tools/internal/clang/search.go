package clang

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
)

const (
	searchWindow = 1 << 16
	longestWord  = 64
)

// fileHas reports whether the file has one of the first words, then one of the next, and so on.
func fileHas(path string, sequence ...[]string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, searchWindow)
	for _, words := range sequence {
		if found, err := skipPast(reader, words); !found {
			return false, err
		}
	}
	return true, nil
}

// skipPast reads to the end of the first of words that occurs.
func skipPast(reader *bufio.Reader, words []string) (bool, error) {
	for {
		window, err := reader.Peek(searchWindow)
		found := false
		for _, word := range words {
			if at := bytes.Index(window, []byte(word)); at >= 0 {
				window, found = window[:at+len(word)], true
			}
		}
		switch {
		case found:
			_, err = reader.Discard(len(window))
			return true, err
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		_, _ = reader.Discard(len(window) - longestWord) // These bytes are buffered.
	}
}
