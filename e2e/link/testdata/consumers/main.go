package main

// void Run(void);
import "C"

func main() { C.Run() }
