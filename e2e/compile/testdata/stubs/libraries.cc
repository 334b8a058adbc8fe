void One();
void Two();

int main() {
  One();
  Two();
}
