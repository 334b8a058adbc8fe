// The test writes this file.
