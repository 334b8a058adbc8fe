bool (*whole_program_check)() = nullptr;
bool CheckWhole() { return whole_program_check != nullptr && whole_program_check(); }
