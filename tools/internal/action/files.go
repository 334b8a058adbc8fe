package action

import (
	"bufio"
	"errors"
	"io"
	"os"
)

// Open opens a file and returns its size too.
func Open(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

// WriteFile creates path and lets fill write to it.
func WriteFile(path string, fill func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := fill(file); err != nil {
		return err
	}
	return file.Close()
}

// scannedLength is far more than any declaration or directive needs. Longer lines are tables of data.
const scannedLength = 1 << 18

// ScanLines streams text, and gives visit the start of each line, without its newline. visit must not keep the bytes.
func ScanLines(text io.Reader, visit func(start []byte)) error {
	reader := bufio.NewReaderSize(text, scannedLength)
	for continues := false; ; {
		part, unfinished, err := reader.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !continues {
			visit(part)
		}
		continues = unfinished
	}
}

// RewriteLines streams the file at from into a new file at to, passing each line, with its newline, through rewrite.
func RewriteLines(from, to string, rewrite func(line string) string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return WriteFile(to, func(out io.Writer) error {
		reader, writer := bufio.NewReader(file), bufio.NewWriter(out)
		for {
			line, err := reader.ReadString('\n')
			if _, err := writer.WriteString(rewrite(line)); err != nil {
				return err
			}
			if errors.Is(err, io.EOF) {
				return writer.Flush()
			} else if err != nil {
				return err
			}
		}
	})
}
