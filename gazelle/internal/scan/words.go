package scan

import "strings"

func specifierTrait(word string) Traits {
	switch word {
	case "__device__", "__constant__", "__managed__":
		return Device
	case "__host__":
		return Host
	case "__global__":
		return Kernel
	case "inline", "__inline", "__inline__", "__forceinline__", "constexpr", "consteval":
		return Inline
	case "static":
		return Internal
	}
	return 0
}

func isBuiltinType(word string) bool {
	switch word {
	case "void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "auto":
		return true
	}
	return false
}

func isClassKey(word string) bool {
	return word == "class" || word == "struct" || word == "union"
}

// isDecoration is true of words that say nothing about which type a parameter has.
func isDecoration(word string) bool {
	switch word {
	case "const", "volatile", "register", "restrict", "__restrict", "__restrict__", "__grid_constant__", "typename", "enum":
		return true
	}
	return isClassKey(word)
}

// isKeyword need not be complete: it spares the lists of uses their commonest words.
func isKeyword(word string) bool {
	switch word {
	case "if", "else", "for", "while", "do", "return", "switch", "case", "break", "continue", "sizeof", "new",
		"delete", "this", "true", "false", "nullptr", "static", "extern", "inline", "template", "operator",
		"using", "typedef", "virtual", "friend", "explicit", "constexpr", "public", "private", "protected":
		return true
	}
	return isBuiltinType(word) || isDecoration(word)
}

// isAttribute is true of words whose parentheses hold no parameters.
func isAttribute(word string) bool {
	switch word {
	case "__attribute__", "__declspec", "alignas", "__align__", "__launch_bounds__", "__cluster_dims__",
		"__maxnreg__", "decltype", "noexcept", "throw", "requires", "explicit", "_Pragma", "static_assert", "asm", "__asm__":
		return true
	}
	return false
}

func looksLikeMacro(word string) bool {
	return len(word) > 1 && !strings.ContainsAny(word, "abcdefghijklmnopqrstuvwxyz")
}
