bool CheckLeft();
bool CheckVia() { return CheckLeft(); }
