package facts

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/reflect/protoreflect"
)

//go:embed facts.proto
var protoText string

// declared lists the fields of a .proto file as "Outer.Inner: repeated string name = 1".
func declared(text string) []string {
	var scope, fields []string
	for line := range strings.Lines(regexp.MustCompile(`//.*`).ReplaceAllString(text, "")) {
		words := strings.Fields(strings.TrimSuffix(strings.TrimSpace(line), ";"))
		switch {
		case len(words) == 0:
		case words[0] == "message":
			scope = append(scope, words[1])
		case words[0] == "}":
			scope = scope[:len(scope)-1]
		case len(scope) > 0:
			fields = append(fields, strings.Join(scope, ".")+": "+strings.Join(words, " "))
		}
	}
	slices.Sort(fields)
	return fields
}

func generated(messages protoreflect.MessageDescriptors) []string {
	var fields []string
	for i := range messages.Len() {
		message := messages.Get(i)
		for j := range message.Fields().Len() {
			field := message.Fields().Get(j)
			kind := field.Kind().String()
			if field.Message() != nil {
				kind = string(field.Message().Name())
			}
			if field.IsList() {
				kind = "repeated " + kind
			}
			scope := strings.TrimPrefix(string(message.FullName()), string(File_facts_proto.Package())+".")
			fields = append(fields, fmt.Sprintf("%s: %s %s = %d", scope, kind, field.Name(), field.Number()))
		}
		fields = append(fields, generated(message.Messages())...)
	}
	slices.Sort(fields)
	return fields
}

func TestGeneratedCodeMatchesProto(t *testing.T) {
	if diff := cmp.Diff(declared(protoText), generated(File_facts_proto.Messages())); diff != "" {
		t.Errorf("facts.pb.go is out of date; run tools/dev generate (-proto +go):\n%s", diff)
	}
	if edited := strings.Replace(protoText, "errors = 2", "errors = 3", 1); slices.Equal(declared(edited), declared(protoText)) {
		t.Error("the comparison does not notice a renumbered field")
	}
}
