fn main() {
    mailkeep::extract::isolation::serve_if_child();
}
