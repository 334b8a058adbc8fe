package ar

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
)

// Write writes members as one archive, with an index and without times or owners.
func Write(out io.Writer, members []Member) error {
	var longNames, symbolNames bytes.Buffer
	fields := make([]string, len(members))
	symbols := 0
	for i, member := range members {
		fields[i] = fmt.Sprintf("/%d", longNames.Len())
		longNames.WriteString(member.Name + "/\n")
		for _, symbol := range member.Symbols {
			symbolNames.WriteString(symbol + "\x00")
			symbols++
		}
	}

	// The 64-bit index has no size limit, and every Linux linker reads it.
	indexSize := int64(8*(symbols+1) + symbolNames.Len())
	offset := int64(len(Magic)) + span(indexSize) + span(int64(longNames.Len()))
	index := binary.BigEndian.AppendUint64(nil, uint64(symbols))
	for _, member := range members {
		for range member.Symbols {
			index = binary.BigEndian.AppendUint64(index, uint64(offset))
		}
		offset += span(member.Data.Size())
	}
	index = append(index, symbolNames.Bytes()...)

	w := bufio.NewWriter(out)
	if _, err := w.WriteString(Magic); err != nil {
		return err
	}
	if err := writeMember(w, "/SYM64/", bytes.NewReader(index), indexSize); err != nil {
		return err
	}
	if err := writeMember(w, "//", &longNames, int64(longNames.Len())); err != nil {
		return err
	}
	for i, member := range members {
		size := member.Data.Size()
		if err := writeMember(w, fields[i], io.NewSectionReader(member.Data, 0, size), size); err != nil {
			return err
		}
	}
	return w.Flush()
}

// span is the room that a member takes, with its header and padding.
func span(size int64) int64 {
	return headerSize + size + size%2
}

func writeMember(w *bufio.Writer, name string, data io.Reader, size int64) error {
	fmt.Fprintf(w, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name, 0, 0, 0, 0o644, size)
	if _, err := io.CopyN(w, data, size); err != nil {
		return err
	}
	if size%2 == 1 {
		return w.WriteByte('\n')
	}
	return nil
}
